import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { type Connection, connect } from '@picomq/client'
import { eventually, missing, runProgram } from '@picomq/harness-services'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { connect as connectByFetch } from '../../../../packages/client/src/index.js'
import { startNode, type TestNode } from '../../src/index.js'
import { blocksOf, succeed } from '../ship/repo.js'
import { bodiesOf, collect, newName, numbers, relayWithFault, text } from './helpers.js'

let node: TestNode
let pico: Connection
beforeAll(async () => {
  node = await startNode()
  pico = connect('pico', node.url)
})
afterAll(() => node?.kill())

async function topicOf(partitions, name = newName()) {
  const stream = pico.stream(name)
  await stream.create({ partitions })
  return stream
}

const keyed = (count) => numbers(count).map((n) => ({ key: `clé-${n % 23}`, body: n }))
const places = async (stream) =>
  (await collect(stream.records())).map(
    (each) => `${each.partition} ${text(each.key)} ${each.text()}`,
  )

describe.concurrent('several partitions', () => {
  test.skipIf(missing('kcat'))("keys land where kcat's murmur2 puts them", async () => {
    const [theirs, appended, produced] = await Promise.all([
      topicOf(7, '/kcat'),
      topicOf(7),
      topicOf(7),
    ])
    const records = keyed(100)
    const args = ['-P', '-b', node.kafkaAddress, '-t', 'kcat', '-K:', '-X', 'partitioner=murmur2']
    const stdin = records.map(({ key, body }) => `${key}:${body}\n`).join('')
    await runProgram({ command: 'kcat', args, stdin })
    const { partitions } = await appended.append(records)
    expect(partitions.reduce((sum, { count }) => sum + count, 0)).toBe(100)
    const producer = produced.producer('p', { batchRecordsMax: 3 })
    for (const record of records) await producer.send(record)
    await producer.close()

    const expected = await places(theirs)
    expect(expected).toHaveLength(100)
    expect([await places(appended), await places(produced)]).toEqual([expected, expected])
  })

  test('records with no key are spread', async () => {
    const stream = await topicOf(4)
    for (const n of numbers(4)) await pico.stream(stream.name).append(n)
    const producer = stream.producer('p')
    await Promise.all(numbers(8).map((n) => producer.sendDurable(n)))
    const ends = [0, 1, 2, 3].map(async (partition) => (await stream.head({ partition })).next)
    expect(await Promise.all(ends)).toEqual(['3', '3', '3', '3'])
  })

  test('a refusal in one partition says which others are stored', async () => {
    const stream = await topicOf(2)
    await stream.close({ partition: 1 })
    await expect(
      stream.append([0, 1].map((partition) => ({ partition, body: 'x' }))),
    ).rejects.toMatchObject({
      kind: 'closed',
      outcomeUnknown: true,
      message: expect.stringContaining('partitions 0 are stored'),
    })
  })

  test.for(['pico', 'ds'])(
    'a read over %s goes on from a page, and gives each record once',
    async (protocol) => {
      const stream = connect(protocol, node.url).stream(newName(), { json: true })
      await stream.create({ partitions: 3 })
      for (const n of [0, 2, 4]) await stream.append([n, n + 1])
      const values = []
      let page = { next: 'beginning' }
      do {
        page = await stream.read(page.next, { count: 1 })
        values.push(...page.records.map(({ value }) => value))
      } while (page.records.length > 0)
      expect(values.sort()).toEqual([0, 1, 2, 3, 4, 5])
      await expect(stream.read('1')).rejects.toThrow('a position in only one')
    },
  )

  test('a live read follows a topic as it grows, until it is closed', async () => {
    const stream = await topicOf(1)
    await stream.append('0')
    const seen = []
    for await (const record of stream.records('beginning', { live: true })) {
      const partition = seen.push(record.text())
      if (partition === 3) await stream.close()
      if (partition >= 3) continue
      await pico.updateConfig(stream.name, { partitions: partition + 1 })
      await stream.append(String(partition), { partition })
    }
    expect(seen).toEqual(['0', '1', '2'])
  })
})

test('a JSON stream takes and gives values, and makes its topic at the first write', async () => {
  const options = { json: true, key: ({ id }) => id, create: { retentionMs: 9e6 } }
  const orders = pico.stream(newName(), options)
  await Promise.all([
    orders.append({ id: 'a', body: 1 }),
    orders.producer('p').sendDurable({ id: 'b' }),
  ])
  const read = (await collect(orders.records())).map(({ key, value }) => [text(key), value])
  expect(read.sort()).toEqual([
    ['a', { id: 'a', body: 1 }],
    ['b', { id: 'b' }],
  ])
  expect(await orders.head()).toMatchObject({ contentType: 'application/json', retentionMs: 9e6 })
})

test.each([
  ['"id"', (stream) => stream.append([{ id: 7, body: 'hi' }])],
  ['"application/json"', (stream) => stream.create('application/json')],
  ['"ttl"', (stream) => stream.create({ ttl: 5 })],
  ['"follow"', (stream) => collect(stream.records('0', { follow: true }))],
  ['"linger"', (stream) => stream.producer('p', { linger: 5 })],
  ['"/a/"', () => pico.list('/a/')],
  ['stream(name).close()', () => pico.close('/a')],
  ['"auth"', () => connect('pico', node.url, { auth: 't' })],
  ['a handler', () => pico.consume({ group: 'g', topics: ['/a'] })],
])('a wrong argument throws, naming %s', async (mention, call) => {
  const stream = pico.stream(newName(), { create: true })
  await expect((async () => call(stream))()).rejects.toThrow(mention)
  await expect(stream.head()).rejects.toMatchObject({ kind: 'not_found' })
})

test('in a browser, an append that the browser sends twice is stored once', async () => {
  const { name } = await topicOf(1)
  const url = await relayWithFault(node.url, 1, ({ forward, pass }) => forward().then(() => pass()))
  const stream = connectByFetch('pico', url).stream(name)
  const results = []
  for (const body of 'abc') results.push(await stream.append(body))
  // Only the answer to a repeat lacks its start.
  expect(results.map(({ start }) => start)).toEqual(['0', undefined, '2'])
  expect(await bodiesOf(stream)).toEqual(['a', 'b', 'c'])
  await stream.delete()
  await stream.create()
  await stream.append('d')
  expect(await bodiesOf(stream)).toEqual(['d'])
})

describe.concurrent('consume', () => {
  function start(stream, handler, options = {}) {
    const stop = new AbortController()
    const common = { group: stream.name, topics: [stream.name], heartbeatIntervalMs: 50 }
    const done = pico.consume({ ...common, handler, signal: stop.signal, ...options })
    return { done, stop: () => stop.abort() ?? done }
  }
  const lagOf = async ({ name }) =>
    (await pico.group(name).lag()).reduce((sum, { lag }) => sum + lag, 0)

  test('members that come and go repeat nothing, with a handler slower than their session', async () => {
    const stream = await topicOf(4)
    await stream.append(keyed(120))
    const handled = []
    const busy = new Set()
    const handlerOf = (member) => async (record) => {
      expect(busy.has(record.partition)).toBe(false)
      busy.add(record.partition)
      const count = handled.push({ member, key: text(record.key), n: Number(record.text()) })
      await sleep(count === 1 ? 4000 : 30)
      busy.delete(record.partition)
    }
    const options = { concurrency: 2, sessionTimeoutMs: 3000, retries: 0 }
    const first = start(stream, handlerOf(1), options)
    await eventually(() => handled.length > 0)
    const second = start(stream, handlerOf(2), options)
    await eventually(() => handled.some(({ member }) => member === 2))
    await first.stop()
    await eventually(async () => (await lagOf(stream)) === 0)
    await second.stop()
    const byKey = (records) => records.toSorted((a, b) => a.key.localeCompare(b.key))
    expect(byKey(handled).map(({ n }) => String(n))).toEqual(
      byKey(keyed(120)).map(({ body }) => body),
    )
  })

  test('a poison record is retried, and then stops the consumer or is set aside', async () => {
    const stream = await topicOf(1)
    await stream.append(['a', { key: 'k', body: 'poison' }, 'b'])
    const calls = []
    const handler = (record, { attempt }) => {
      calls.push(`${record.text()}${attempt}`)
      if (record.text() === 'poison') throw new Error('cannot \ud83d digest')
    }
    const options = { retries: 1, retryDelayMs: 1, live: false }
    await expect(start(stream, handler, options).done).rejects.toMatchObject({
      kind: 'handler',
      message: expect.stringContaining(`record 1 of ${stream.name}`),
    })
    const deadLetter = newName()
    await start(stream, handler, { ...options, deadLetter }).done
    expect(calls).toEqual(['a0', 'poison0', 'poison1', 'poison0', 'poison1', 'b0'])
    const [dead, ...others] = await collect(pico.stream(deadLetter).records())
    expect([dead.text(), text(dead.key), others, await lagOf(stream)]).toEqual([
      'poison',
      'k',
      [],
      0,
    ])
    expect(
      Object.fromEntries(dead.headers.map(({ name, value }) => [name, text(value)])),
    ).toMatchObject({
      'dead-letter-position': '1',
      'dead-letter-reason': expect.stringContaining('digest'),
    })
  })

  test('trimmed records are reported', async () => {
    const stream = await topicOf(1)
    await stream.append(numbers(5))
    await pico.group(stream.name).commit([{ topic: stream.name, position: '1' }])
    await stream.trim('4')
    const seen = []
    const handler = (record) => seen.push(record.text())
    await expect(start(stream, handler).done).rejects.toMatchObject({ kind: 'trimmed' })
    await start(stream, handler, { live: false, onTrimmed: (gap) => seen.push(gap) }).done
    expect(seen).toEqual([{ topic: stream.name, partition: 0, from: '1', to: '4' }, '4'])
  })
})

test('a consumer rides out kill -9 of its node, and repeats nothing', async () => {
  const stream = await topicOf(2)
  await stream.append(keyed(40))
  const handled = []
  let restarted: Promise<unknown>
  const stop = new AbortController()
  await pico.consume({
    group: 'crash',
    topics: [stream.name],
    signal: stop.signal,
    async handler(record) {
      if (handled.push(record.text()) === 10) restarted = node.kill().then(() => node.restart())
      if (handled.length === 20) await restarted
      if (handled.length === 40) stop.abort()
    },
  })
  expect(handled.sort()).toEqual(numbers(40).sort())
  expect((await pico.group('crash').lag()).map(({ lag }) => lag)).toEqual([0, 0])
})

const recipes = blocksOf('docs/recipes.md', 'js', 'sh', 'text')

test.concurrent.for([0, 2, 6])('recipe %# prints what the page says', async (at) => {
  const code = recipes[at].replace('http://127.0.0.1:4437', node.url)
  const cwd = fileURLToPath(new URL('.', import.meta.url))
  const args = ['--input-type=module', '--eval', code]
  expect(await succeed({ command: process.execPath, args, cwd })).toBe(recipes[at + 1])
})
