import { startNode, type TestNode } from '@picomq/harness-e2e'
import fc from 'fast-check'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { caller, collect, eventsOf, freshName, jsonBatch, open } from '../pico/http.js'

const runs = { seed: 20_240_109, numRuns: 40 }

let node: TestNode
const call = caller(() => node)
beforeAll(async () => {
  // A small chunk size makes most appends an event of their own.
  node = await startNode({ args: ['--max-chunk-size', '1024'] })
})
afterAll(() => node?.stop())

/** Appends each part only once a live reader has seen the last. Gives the data of its events. */
async function followWhileAppending(contentType, parts) {
  const path = `/_ds${freshName()}`
  const headers = { 'content-type': contentType }
  await call('PUT', path, { headers })
  const { stream } = await open(node.url, 'HTTP/1.1', 'GET', `${path}?offset=-1&live=sse`)
  const events = eventsOf(stream)
  const live = []
  const untilControl = async () => {
    const { value } = await events.next()
    if (value.event === 'control') return
    live.push(value.data)
    await untilControl()
  }
  await untilControl()
  for (const body of parts) {
    expect((await call('POST', path, { headers, body })).status).toBe(204)
    await untilControl()
  }
  await call('POST', path, { headers: { 'stream-closed': 'true' } })
  expect(await collect(events)).toMatchObject([{ event: 'control' }])
  return { path, live }
}

function cut(items, points) {
  const ends = [...new Set([...points.map((point) => point % items.length), items.length])]
  ends.sort((a, b) => a - b)
  return ends
    .map((end, at) => items.slice(ends[at - 1] ?? 0, end))
    .filter((part) => part.length > 0)
}

const cuts = fc.array(fc.nat(), { maxLength: 8 })

test('text comes back exactly, and as events with every line end as LF', async () => {
  const awkward = [
    ' ',
    '\n',
    '\r',
    '\r\n',
    '\n\n',
    'event: control',
    'id: 9',
    ':',
    'é',
    '😀',
    '\ufeff',
  ]
  const unit = fc.oneof(fc.constantFrom(...awkward), fc.string({ unit: 'binary', maxLength: 2 }))
  const texts = fc.string({ unit, minLength: 1, maxLength: 12 }).filter(Boolean)
  const property = fc.asyncProperty(texts, cuts, async (text, points) => {
    const { path, live } = await followWhileAppending('text/plain', cut(Buffer.from(text), points))
    expect(live.join('')).toBe(text.replace(/\r\n?/g, '\n'))
    expect((await call('GET', path)).text).toBe(text)
  })
  await fc.assert(property, { ...runs, examples: [['a😀\r\n b', [1, 2, 3, 4, 5, 6, 7]]] })
})

test('other bytes come back exactly as events', async () => {
  const property = fc.asyncProperty(
    fc.uint8Array({ minLength: 1 }),
    cuts,
    async (bytes, points) => {
      const { live } = await followWhileAppending('application/octet-stream', cut(bytes, points))
      const decoded = Buffer.concat(live.map((data) => Buffer.from(data, 'base64')))
      expect(decoded).toEqual(Buffer.from(bytes))
    },
  )
  await fc.assert(property, { ...runs, numRuns: 15 })
})

test('JSON text comes back as it was written', async () => {
  const unusual = [
    '12345678901234567890',
    '1.10',
    '-0',
    '1E+400',
    '"\\u00e9,]\\""',
    '{"a":1,"a":2}',
  ]
  const spaced = fc.jsonValue({ maxDepth: 2 }).map((value) => JSON.stringify(value, null, 1))
  const values = fc.array(fc.oneof(fc.constantFrom(...unusual), spaced), { minLength: 1 })
  const property = fc.asyncProperty(values, cuts, async (texts, points) => {
    const appends = cut(texts, points)
    const bodies = appends.map((part) => `\ufeff [\r\n${part.join(' ,\t')} ]\n`)
    const { path, live } = await followWhileAppending('application/json', bodies)
    expect(live.map((array) => array.slice(1, -1)).join(',')).toBe(texts.join(','))
    expect((await call('GET', path)).text).toBe(`[${texts.join(',')}]`)
    const records = (await call('GET', path.replace('/_ds', ''))).json
    expect(records.map(({ body }) => body)).toEqual(texts)
  })
  await fc.assert(property, runs)
})

test('a topic written through Pico reads through Durable Streams', async () => {
  const name = freshName()
  await call('PUT', name, { headers: { 'content-type': 'application/json' }, body: '[1, 2]' })
  await call('POST', name, jsonBatch([{ body: '1.10', key: 'k' }, { body: '"x"' }]))
  expect((await call('GET', `/_ds${name}`)).text).toBe('[[1, 2],1.10,"x"]')

  await call('POST', name, { headers: { 'pico-trim-seq': 2 } })
  await call('POST', name, { headers: { 'pico-closed': 'true' } })
  expect(await call('GET', `/_ds${name}?offset=-1`)).toMatchObject({
    text: '["x"]',
    headers: { 'stream-closed': 'true', 'stream-next-offset': expect.stringMatching(/^10{14}3_/) },
  })
  const trimmed = await call('GET', `/_ds${name}?offset=0000000000000000_0000000000000001`)
  expect(trimmed.status).toBe(410)
})

test('a deleted source keeps its name on the Pico protocol too', async () => {
  const [source, fork] = [freshName(), freshName()]
  await call('PUT', source, { body: 'a' })
  await call('PUT', `/_ds${fork}`, { headers: { 'stream-forked-from': `/_ds${source}` } })
  await call('DELETE', source)
  expect((await call('GET', source)).status).toBe(410)
  expect((await call('PUT', source)).status).toBe(409)
  expect((await call('GET', fork)).json).toMatchObject([{ seq: 0, body: 'a' }])
})
