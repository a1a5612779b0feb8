// Input that must take effect or be refused, and positions that must not outlive their topic.
import { text } from 'node:stream/consumers'
import { gzipSync } from 'node:zlib'
import { connect } from '@picomq/client'
import { startNode, type TestNode } from '@picomq/harness-e2e'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { caller, collect, eventsOf, freshName, jsonBatch, open, versions } from './http.js'

let node: TestNode
const call = caller(() => node)
const plain = { 'content-type': 'text/plain' }
const refusal = (status, mention) => ({ status, text: expect.stringContaining(mention) })
const bodies = async (name) => (await call('GET', name)).json.map(({ body }) => body)

async function topicOf(...records) {
  const name = freshName()
  await fill(name, records)
  return name
}

async function fill(name, records) {
  await call('PUT', name, { headers: plain })
  for (const body of records) await call('POST', name, { body })
}

async function recreate(name, ...records) {
  await call('DELETE', name)
  await fill(name, records)
}

beforeAll(async () => {
  const args = '--max-request-size 100000 --sse-max-duration-sec 1 --allowed-host named.example'
  node = await startNode({ args: [...args.split(' '), '--http-address', 'http://pico:4437'] })
})
afterAll(() => node?.kill())

describe('a header or parameter that would do nothing is refused by name', () => {
  test.each([
    ['PUT', '/_ds/new', 'pico-ttl'],
    ['PUT', '/_ds/new', 'pico-schema'],
    ['PUT', '/_ds/new', 'stream-retention'],
    ['PUT', '/_ds/new', 'stream-seq'],
    ['PUT', '/new', 'stream-ttl'],
    ['PUT', '/new', 'stream-forked-from'],
    ['PUT', '/new', 'pico-retention'],
    ['PUT', '/new', 'x-pico-ttl'],
    ['PUT', '/new', 'pico_ttl'],
    ['PUT', '/new', 'pico-match-seq'],
    ['PUT', '/new', 'pico-producer-id'],
    ['POST', 'T', 'pico-close'],
    ['POST', 'T', 'pico-ttl'],
    ['POST', 'T', 'pico-producer-nonce'],
    ['POST', '/_dsT', 'stream-close'],
    ['POST', '/_dsT', 'stream-ttl'],
    ['POST', '/_dsT', 'pico-key'],
    ['GET', 'T', 'pico-start-seq'],
    ['GET', '/_dsT', 'pico-match-seq'],
    ['DELETE', 'T', 'pico-match-seq'],
    ['DELETE', '/_dsT', 'stream-seq'],
    ['PATCH', '/_streamsT', 'pico-retention-ms'],
  ])('%s %s with %s', async (method, path, header) => {
    const name = await topicOf('a')
    const body = method.startsWith('P') ? '{}' : undefined
    const headers = { ...plain, [header]: '1' }
    const answer = await call(method, path.replace('T', name), { headers, body })
    expect(answer).toMatchObject(refusal(400, header.replace(/.*-nonce/, 'nonce')))
    expect([(await call('HEAD', '/new')).status, await bodies(name)]).toEqual([404, ['a']])
  })

  test.each([
    ['GET', 'T?from=100'],
    ['GET', 'T?Seq=1'],
    ['GET', 'T?limit=1'],
    ['GET', 'T?count=1&live=sse'],
    ['GET', '/?after=a'],
    ['GET', '/_groups?start=a'],
    ['POST', 'T?partiton=0'],
    ['POST', 'T?key=k'],
    ['PUT', '/new?ttl=5'],
    ['DELETE', 'T?partition=0'],
    ['DELETE', '/_dsT?partition=0'],
  ])('%s %s', async (method, path) => {
    const name = await topicOf('a')
    const body = method.startsWith('P') ? 'x' : undefined
    const answer = await call(method, path.replace('T', name), { body })
    expect(answer).toMatchObject(refusal(400, /\?\w+=/.exec(path)[0]))
    expect([(await call('HEAD', '/new')).status, await bodies(name)]).toEqual([404, ['a']])
  })

  test('a Durable Streams client may repeat the headers of its create', async () => {
    const path = `/_ds${freshName()}`
    const headers = { ...plain, 'stream-retention-ms': '90000000', 'stream-ttl': '3600' }
    const statuses = []
    for (const method of ['PUT', 'POST', 'GET', 'DELETE']) {
      const body = method === 'POST' ? 'x' : undefined
      statuses.push((await call(method, path, { headers, body })).status)
    }
    expect(statuses).toEqual([201, 204, 200, 204])
  })
})

test("a list's cursor pages to the end", async () => {
  for (const name of 'abc') await call('PUT', `/paged/${name}`)
  const names = []
  for (let cursor = ''; cursor !== null && names.length < 9; ) {
    const { json } = await call('GET', `/?prefix=/paged/&limit=2&cursor=${cursor}`)
    names.push(...json.items.map(({ name }) => name))
    cursor = json.next
  }
  expect(names).toEqual(['/paged/a', '/paged/b', '/paged/c'])
})

test('no record is changed on its way in', async () => {
  const name = freshName()
  const stream = connect('pico', node.url).stream(name)
  await stream.create({ contentType: 'application/json' })
  const marked = refusal(400, 'byte order mark')
  expect(await call('POST', name, { body: '\ufeff{}' })).toMatchObject(marked)
  expect(await call('POST', name, jsonBatch([{ body: '\ufeff{}' }]))).toMatchObject(marked)

  const half = '"hi \ud83d"'
  const halved = { kind: 'bad_request', message: expect.stringContaining('half of a character') }
  for (const more of [{ body: half }, { key: half }, { headers: { [half]: 'v' } }]) {
    await expect(stream.append({ body: '1', ...more })).rejects.toMatchObject(halved)
  }
  await expect(stream.producer('p').send(half)).rejects.toMatchObject(halved)
  expect((await call('POST', name, jsonBatch([{ body: half }]))).status).toBe(400)
  await stream.append('"hi 😀"')
  expect(await bodies(name)).toEqual(['"hi 😀"'])
})

test.each(versions)('over %s, gzip is decoded within the limit', async (version) => {
  const name = await topicOf()
  const post = (path, coding, body, headers = plain) =>
    caller(() => node, version)('POST', path, {
      headers: { ...headers, 'content-encoding': coding },
      body,
    })
  const batch = jsonBatch([{ body: 'b' }])
  await post(name, 'gzip', gzipSync('a'))
  await post(name, 'GZIP', gzipSync(batch.body), batch.headers)
  await post(`/_ds${name}`, 'gzip', Buffer.concat([gzipSync('c'), gzipSync('d')]))
  expect((await post(name, 'gzip', gzipSync(Buffer.alloc(20_000_000)))).status).toBe(413)
  for (const damaged of [gzipSync('e').subarray(0, -3), Buffer.from([...gzipSync('e'), 0, 1])]) {
    expect(await post(name, 'gzip', damaged)).toMatchObject(refusal(400, 'not gzip'))
  }
  for (const coding of ['br', 'gzip, gzip']) {
    expect(await post(name, coding, 'f')).toMatchObject({
      ...refusal(415, coding),
      headers: { 'accept-encoding': 'gzip' },
    })
  }
  expect(await bodies(name)).toEqual(['a', 'b', 'cd'])
})

test.concurrent.for([
  ['', 'live=sse'],
  ['/_ds', 'live=sse&offset=-1'],
])('an event stream at "%s" comes back at once, to its own topic', async ([mount, query]) => {
  const name = await topicOf('old 0', 'old 1')
  const follow = (headers) =>
    open(node.url, 'HTTP/1.1', 'GET', `${mount}${name}?${query}`, { headers })
  const sent = await text((await follow()).stream)
  expect(sent).toMatch(/\n\nretry: 100\n\n$/)
  const resume = { 'last-event-id': (await collect(eventsOf([Buffer.from(sent)]))).at(-1).id }

  await call('POST', name, { headers: { 'pico-closed': 'true' }, body: 'old 2' })
  expect((await text((await follow(resume)).stream)).match(/old \d/g)).toEqual(['old 2'])
  await recreate(name, 'new 0', 'new 1', 'new 2')
  expect((await follow(resume)).status).toBe(409)
})

test('an offset works on its own topic and on the forks that share it, and nowhere else', async () => {
  const endOf = async (name) => (await call('HEAD', `/_ds${name}`)).headers['stream-next-offset']
  const fork = (name, source, offset) => {
    const at = offset && { 'stream-fork-offset': offset }
    return call('PUT', `/_ds${name}`, { headers: { 'stream-forked-from': source, ...at } })
  }
  const read = (name, offset) => call('GET', `/_ds${name}?offset=${offset}`)
  const [source, other] = [await topicOf('a'), await topicOf('x')]
  const [child, grandchild] = [freshName(), freshName()]
  const [afterA, afterX] = [await endOf(source), await endOf(other)]
  await call('POST', source, { body: 'b' })
  await fork(child, source)
  await call('POST', source, { body: 'c' })
  await call('POST', child, { body: 'd' })
  expect((await fork(grandchild, child, afterX)).status).toBe(409)
  await fork(grandchild, child)

  expect((await read(grandchild, afterA)).text).toBe('bd')
  expect((await read(grandchild, '0000000000000000_0000000000000001')).text).toBe('bd')
  expect((await read(grandchild, await endOf(source))).status).toBe(409)
  expect((await read(grandchild, afterX)).status).toBe(409)

  await recreate(other, 'y', 'z')
  for (const protocol of ['pico', 'ds']) {
    const stream = connect(protocol, node.url).stream(other)
    await expect(stream.read(afterX)).rejects.toMatchObject({ kind: 'conflict' })
    await expect(stream.trim(afterX)).rejects.toMatchObject({ kind: 'conflict' })
  }
})

test('a cache may reuse a page for 60 s, and only if its URL names the topic', async () => {
  const name = await topicOf()
  const start = (await call('HEAD', `/_ds${name}`)).headers['stream-next-offset']
  await call('POST', name, { body: 'a' })
  const controlAt = async (offset) =>
    (await call('GET', `/_ds${name}?live=long-poll&offset=${offset}`)).headers['cache-control']
  expect(await controlAt(start)).toBe('public, max-age=60')
  expect(await controlAt('0000000000000000_0000000000000000')).toBe('public, no-cache')
  expect(await controlAt('-1')).toBe('public, no-cache')
})

test('a topic with several partitions has no one end', async () => {
  const name = freshName()
  const create = () => call('PUT', name, { headers: { 'pico-partitions': '2' } })
  await create()
  await call('POST', `${name}?partition=1`, { body: 'x' })
  for (const answer of [
    await create(),
    await call('HEAD', name),
    await call('HEAD', `/_ds${name}`),
  ]) {
    expect(answer.status).toBe(200)
    expect(Object.keys(answer.headers).join()).not.toMatch(/-seq|-offset/)
  }
  const stream = connect('pico', node.url).stream(name)
  expect(await stream.head()).toMatchObject({ partitions: 2, start: null, next: null })
  expect(await stream.head({ partition: 1 })).toMatchObject({ start: '0', next: '1' })
})

test('a Kafka name leads to its topic', async () => {
  await call('PUT', '/orders/eu')
  const lines = ['read orders.eu', 'tail orders.eu', 'read orders.eu --protocol ds']
  for (const result of await Promise.all(lines.map((line) => node.pico(line.split(' '))))) {
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining('is at /orders/eu\n') })
  }
})

test.each([
  ['rebound.example', 403],
  ['named.example:80', 200],
  ['pico:4437', 200],
  ['192.0.2.7:4437', 200],
  ['[2001:db8::7]', 200],
])('with auth off, the host %s gets %i', async (host, status) => {
  expect((await call('GET', '/', { headers: { host } })).status).toBe(status)
})
