import { connect } from '@picomq/client'
import { eventually } from '@picomq/harness-services'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { startNode, type TestNode } from '../../src/index.js'
import { bodiesOf, collect, newName, numbers, text } from './helpers.js'

let node: TestNode
beforeAll(async () => {
  node = await startNode({ args: ['--sse-max-duration-sec', '1', '--long-poll-timeout-sec', '1'] })
})
afterAll(() => node?.kill())

const json = { contentType: 'application/json' }

describe.each([
  ['pico', false],
  ['pico', true],
  ['ds', false],
  ['ds', true],
])('%s, http2 %s', (protocol, http2) => {
  const open = (name = newName()) => connect(protocol, node.url, { http2 }).stream(name)

  test('a topic goes from create to delete', async () => {
    const stream = open(`${newName()}/é ?#%+`)
    const settings = { ...json, retentionMs: 60_000, expiresAt: new Date('2100-01-01T00:00:00Z') }
    expect(await stream.create(settings)).toMatchObject({ created: true, retentionMs: 60_000 })
    expect(await stream.create(settings)).toMatchObject({ created: false })
    await expect(stream.create()).rejects.toMatchObject({ kind: 'conflict', status: 409 })

    await stream.append('1.10')
    const { start, next } = await stream.append(['[1,2]', '{"a":"é"}'])
    expect(await bodiesOf(stream)).toEqual(['1.10', '[1,2]', '{"a":"é"}'])
    const page = await stream.read(start, { count: 1 })
    expect(page).toMatchObject({ upToDate: false, records: [{ position: start, next: page.next }] })
    expect(await bodiesOf(stream, page.next)).toEqual(['{"a":"é"}'])

    expect(await stream.trim(start)).toBe(start)
    await expect(stream.read('0')).rejects.toMatchObject({ kind: 'trimmed' })
    expect(await bodiesOf(stream, 'beginning')).toEqual(['[1,2]', '{"a":"é"}'])

    await stream.close()
    expect(await stream.head()).toMatchObject({ closed: true, next, ...json })
    await expect(stream.append('1')).rejects.toMatchObject({
      kind: 'closed',
      outcomeUnknown: false,
    })
    await stream.delete()
    await expect(stream.head()).rejects.toMatchObject({ kind: 'not_found', status: 404 })
  })

  test('live readers get each record once, and end when the topic closes', async () => {
    const stream = open()
    await stream.create(json)
    await stream.append('-1')
    const events = stream.subscribe('now')
    const pages = stream.pages('now', { live: true })
    expect((await events.next()).value).toMatchObject({ type: 'control', upToDate: true })
    expect((await pages.next()).value).toMatchObject({ records: [], upToDate: true })
    const readers = Promise.all([collect(events), collect(pages)])
    for (const body of numbers(20)) await stream.append(body, { close: body === '19' })
    for (const items of await readers) {
      expect(items.flatMap((item) => item.records ?? []).map(({ body }) => text(body))).toEqual(
        numbers(20),
      )
      expect(items.at(-1).closed).toBe(true)
    }
  })

  test('a live read fails if its topic is created again, and stops on abort', async () => {
    const stream = open()
    await stream.create({ ...json, body: '1' })
    const records = stream.records('beginning', { live: true })
    await records.next()
    await stream.delete()
    await stream.create(json)
    await stream.append(['2', '3'])
    await expect(records.next()).rejects.toMatchObject({ kind: 'conflict' })

    const options = { live: true, signal: AbortSignal.timeout(50) }
    for (const reader of [stream.records('now', options), stream.subscribe('now', options)]) {
      await expect(collect(reader)).rejects.toMatchObject({ name: 'ClientError', kind: 'aborted' })
    }
  })

  test('appendAs stores a repeat once', async () => {
    const stream = open()
    await stream.create(json)
    const as = (epoch, seq) => stream.appendAs('1', { id: 'p', epoch, seq })
    expect(await as(1, 0)).toMatchObject({ duplicate: false })
    expect(await as(1, 0)).toMatchObject({ duplicate: true, start: undefined })
    await expect(as(0, 0)).rejects.toMatchObject({ kind: 'stale_epoch', producerEpoch: 1 })
    await expect(as(1, 5000)).rejects.toMatchObject({ kind: 'sequence_gap', expectedSeq: 1 })
    expect(await bodiesOf(stream)).toEqual(['1'])
  })

  test('large bytes come back whole, from their partition', async () => {
    const stream = open()
    await stream.create({ partitions: 2 })
    const body = Buffer.alloc(3 << 20, Buffer.of(0, 255, 10, 13, 7))
    await stream.append(body, { partition: 1, close: true })
    const [paged] = await collect(stream.records('beginning', { partition: 1 }))
    const [event] = await collect(stream.subscribe('beginning', { partition: 1 }))
    expect([body.equals(paged.body), body.equals(event.records[0].body)]).toEqual([true, true])
    expect(await bodiesOf(stream, 'beginning', { partition: 0 })).toEqual([])
    expect((await stream.read()).records.map(({ partition }) => partition)).toEqual([1])
  })
})

test('keys, headers, tombstones and match need the Pico protocol', async () => {
  const name = newName()
  const stream = connect('pico', node.url).stream(name)
  await stream.create()
  const records = [{ body: '', key: 'k', headers: { source: 'web', none: null } }, { body: null }]
  await stream.append(records, { match: '0' })
  await expect(stream.append('x', { match: '0' })).rejects.toMatchObject({
    kind: 'match_failed',
    next: '2',
  })
  const [first, second] = await collect(stream.records())
  expect([text(first.key), first.tombstone, second.tombstone]).toEqual(['k', false, true])
  expect(first.headers.map(({ name, value }) => [name, value && text(value)])).toEqual([
    ['source', 'web'],
    ['none', null],
  ])
  const viaDs = connect('ds', node.url).stream(name)
  await expect(viaDs.append(records)).rejects.toMatchObject({ kind: 'unsupported' })
  await expect(viaDs.append('x', { match: '2' })).rejects.toMatchObject({ kind: 'unsupported' })
})

test('live reads go on when the node ends a wait or a subscription', async () => {
  const stream = connect('pico', node.url).stream(newName())
  await stream.create({ body: 'a' })
  const seen = { events: [], pages: [] }
  const keep = async (source, items) => {
    for await (const item of source) items.push(item)
  }
  const readers = [
    keep(stream.subscribe(), seen.events),
    keep(stream.pages('0', { live: true }), seen.pages),
  ]
  await eventually(() => seen.events.length > 2 && seen.pages.length > 1)
  await stream.append('b', { close: true })
  await Promise.all(readers)
  for (const items of Object.values(seen)) {
    expect(items.flatMap((item) => item.records ?? []).map(({ body }) => text(body))).toEqual([
      'a',
      'b',
    ])
  }
})

test('topics are listed in pages, and their settings change', async () => {
  const pico = connect('pico', `${node.url}/_pico/`)
  for (const name of ['a', 'b c', 'd']) await pico.stream(`list/${name}`).create()
  const first = await pico.list({ prefix: '/list/', limit: 2 })
  const rest = await pico.list({ prefix: '/list/', startAfter: first.next })
  const names = [...first.items, ...rest.items].map(({ name }) => name)
  expect([names, rest.next]).toEqual([['/list/a', '/list/b c', '/list/d'], null])
  await pico.updateConfig('/list/b c', { partitions: 3, retentionBytes: 4096 })
  await pico.updateConfig('/list/b c', { retentionBytes: null })
  expect(await pico.config('/list/b c')).toMatchObject({ partitions: 3, retentionBytes: null })
})
