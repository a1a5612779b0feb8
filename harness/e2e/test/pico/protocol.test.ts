import { startNode, type TestNode } from '@picomq/harness-e2e'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { caller, collect, eventsOf, freshName, jsonBatch, open, versions } from './http.js'

let node: TestNode
beforeAll(async () => {
  node = await startNode({ args: ['--long-poll-timeout-sec', '1'] })
})
afterAll(() => node?.stop())

describe.each(versions)('%s', (version) => {
  const call = caller(() => node, version)
  const bodies = async (path) => (await call('GET', path)).json.map((record) => record.body)
  async function topicWith(texts, headers = {}) {
    const name = freshName()
    await call('PUT', name, { headers: { 'content-type': 'text/plain', ...headers } })
    if (texts.length > 0) await call('POST', name, jsonBatch(texts.map((body) => ({ body }))))
    return name
  }

  test('a create can be repeated, but not with other settings', async () => {
    const name = freshName()
    const headers = {
      'content-type': 'text/plain',
      'pico-ttl': '600',
      'pico-retention-ms': '90000',
    }
    const created = await call('PUT', name, { headers, body: 'first' })
    const state = { ...headers, 'pico-start-seq': '0', 'pico-next-seq': '1' }
    expect(created).toMatchObject({ status: 201, headers: state })
    expect(await call('PUT', name, { headers, body: 'again' })).toMatchObject({
      status: 200,
      headers: state,
    })
    expect((await call('PUT', name)).json.error).toBe('conflict')
    expect((await call('HEAD', `/_pico${name}`)).headers).toMatchObject({
      ...state,
      'pico-topic-id': created.headers['pico-topic-id'],
      'pico-kafka-topic': name.slice(1).replace('/', '.'),
    })
    expect(await bodies(name)).toEqual(['first'])
  })

  test('keys, headers and bytes come back exactly in every format', async () => {
    const name = await topicWith([])
    const key = Buffer.from('clé').toString('latin1')
    const single = await call('POST', name, { headers: { 'pico-key': key }, body: [0xff, 0] })
    expect(single.headers).toMatchObject({ 'pico-start-seq': '0', 'pico-next-seq': '1' })
    await call('POST', name, jsonBatch([{ body: 'é\r\n', headers: { a: 'b' } }]))
    const tombstone = Buffer.from('0100000001000000016b00000000ffffffff', 'hex')
    const headers = { 'content-type': 'Application/VND.picomq.batch' }
    await call('POST', name, { headers, body: tombstone })

    const timestamp = expect.any(Number)
    expect((await call('GET', name)).json).toEqual([
      { seq: 0, timestamp: Number(single.headers['pico-timestamp']), key: 'clé', body_b64: '/wA=' },
      { seq: 1, timestamp, headers: [{ name: 'a', value: 'b' }], body: 'é\r\n' },
      { seq: 2, timestamp, key: 'k', body: null },
    ])
    const raw = await call('GET', `${name}?format=raw`)
    expect(raw.bytes.toString('hex')).toBe('ff00c3a90d0a')
    expect(raw.headers['content-security-policy']).toContain('sandbox')
    expect((await call('GET', `${name}?format=binary&seq=2`)).bytes.toString('hex')).toMatch(
      /^01000000010{15}2.{16}000000016b00000000ffffffff$/,
    )
  })

  test('a read pages by count and by bytes, within a batch too', async () => {
    const name = await topicWith(['aaaa', 'bbbb', 'cccc', 'dddd'])
    expect(await bodies(`${name}?seq=1&count=2`)).toEqual(['bbbb', 'cccc'])
    expect(await bodies(`${name}?bytes=9`)).toEqual(['aaaa', 'bbbb'])
    const part = await call('GET', `${name}?seq=2&bytes=1`)
    expect(part.json).toMatchObject([{ body: 'cccc' }])
    expect(part.headers['pico-next-seq']).toBe('3')
    expect(part.headers['pico-up-to-date']).toBeUndefined()
    expect(await call('GET', `${name}?seq=now`)).toMatchObject({
      json: [],
      headers: { 'pico-next-seq': '4', 'pico-up-to-date': 'true' },
    })
  })

  test('a large batch comes back whole, as one page and as events', async () => {
    const texts = Array.from({ length: 20_000 }, (_, index) => String(index).padEnd(100, '.'))
    const name = await topicWith(texts)
    await call('POST', name, { headers: { 'pico-closed': 'true' } })
    expect(await bodies(`${name}?bytes=16777216`)).toEqual(texts)
    const { stream } = await open(node.url, version, 'GET', `${name}?live=sse`)
    const data = (await collect(eventsOf(stream))).filter(({ event }) => event === 'data')
    expect(data.length).toBeGreaterThan(10)
    expect(data.flatMap((event) => JSON.parse(event.data)).map(({ body }) => body)).toEqual(texts)
  })

  test('a producer is stored once, in order, and fenced by a newer one', async () => {
    const name = await topicWith([])
    const append = (epoch, seq, nonce = 'n1') => {
      const headers = {
        'pico-producer-id': 'p',
        'pico-producer-epoch': epoch,
        'pico-producer-seq': seq,
        'pico-producer-nonce': nonce,
      }
      return call('POST', name, { headers, body: `${epoch}.${seq}` })
    }
    expect((await append(0, 0)).headers).toMatchObject({
      'pico-start-seq': '0',
      'pico-producer-epoch': '0',
      'pico-producer-seq': '0',
    })
    const repeat = await append(0, 0)
    expect([repeat.status, repeat.headers['pico-start-seq']]).toEqual([200, undefined])
    expect((await append(0, 0, 'n2')).json.error).toBe('fenced')
    expect(await append(0, 500)).toMatchObject({
      status: 409,
      json: { error: 'sequence_gap' },
      headers: { 'pico-expected-seq': '1', 'pico-received-seq': '500' },
    })
    await append(1, 0)
    expect(await append(0, 1)).toMatchObject({
      status: 403,
      headers: { 'pico-producer-epoch': '1' },
    })
    expect(await bodies(name)).toEqual(['0.0', '1.0'])
  })

  test('match, trim and close', async () => {
    const name = await topicWith(['a', 'b'])
    const post = (headers, body) => call('POST', name, { headers, body })
    expect(await post({ 'pico-match-seq': 1 }, 'x')).toMatchObject({
      status: 412,
      json: { error: 'match_failed', next_seq: 2 },
    })
    expect((await post({ 'pico-match-seq': 2 }, 'c')).status).toBe(200)
    expect((await post({ 'pico-trim-seq': 1 })).headers['pico-start-seq']).toBe('1')
    const range = { 'pico-start-seq': '1', 'pico-next-seq': '3' }
    expect(await call('GET', `${name}?seq=0`)).toMatchObject({ status: 410, headers: range })
    expect(await call('GET', `${name}?seq=4`)).toMatchObject({ status: 400, headers: range })

    expect((await post({ 'pico-closed': 'TRUE' }, 'd')).status).toBe(200)
    expect((await post({ 'pico-closed': 'true' })).status).toBe(200)
    const closed = { 'pico-closed': 'true' }
    expect(await post({}, 'e')).toMatchObject({ status: 409, headers: closed })
    expect((await call('GET', name)).headers).toMatchObject(closed)
    expect(await bodies(name)).toEqual(['b', 'c', 'd'])
    expect((await call('GET', `/?prefix=${name}&limit=1`)).json.items[0].closed).toBe(true)
  })

  test('an ETag and a topic id tell a re-created topic from the old one', async () => {
    const name = await topicWith(['old'])
    const { etag, 'pico-topic-id': id } = (await call('GET', name)).headers
    const conditional = { headers: { 'if-none-match': `"x", W/${etag}` } }
    expect((await call('GET', name, conditional)).status).toBe(304)
    expect((await call('DELETE', name)).status).toBe(204)
    expect((await call('HEAD', name)).status).toBe(404)
    await call('PUT', name, { body: 'new' })
    expect((await call('GET', name, conditional)).json).toMatchObject([{ body: 'new' }])
    expect((await call('GET', `${name}?topic_id=${id}`)).status).toBe(409)
    expect((await call('POST', `${name}?topic_id=${id}`, { body: 'x' })).status).toBe(409)
  })

  test('partitions are named, grown and closed together', async () => {
    const name = await topicWith([], { 'pico-partitions': 2 })
    expect((await call('POST', name, { body: 'x' })).status).toBe(400)
    expect((await call('POST', `${name}?partition=2`, { body: 'x' })).status).toBe(404)
    const change = JSON.stringify({ partitions: 3, retentionBytes: 1_000_000 })
    const changed = await call('PATCH', `/_streams${name}`, { body: `\ufeff${change}\r\n` })
    expect(changed.json).toMatchObject({ partitions: 3, retentionBytes: 1_000_000, schema: null })
    const body = JSON.stringify({ ...changed.json, retentionBytes: null })
    await call('PATCH', `/_streams${name}`, { body })
    expect((await call('GET', `/_pico/_streams${name}`)).json.retentionBytes).toBeNull()

    await call('POST', `${name}?partition=2`, { body: 'x' })
    expect(await bodies(`${name}?partition=2`)).toEqual(['x'])
    expect(await bodies(`${name}?partition=0`)).toEqual([])
    await call('POST', name, { headers: { 'pico-closed': 'true' } })
    expect((await call('HEAD', name)).headers['pico-closed']).toBe('true')
    expect((await call('POST', `${name}?partition=1`, { body: 'x' })).json.error).toBe('closed')
  })

  test('names are exact, and listed in pages', async () => {
    const prefix = `${freshName()}/`
    const raw = version === 'HTTP/2' ? Buffer.from('ü').toString('latin1') : '%C3%BC'
    for (const path of ['A', 'a', 'a%20b%3F', 'x%252F', 'y\\z', raw])
      await call('PUT', prefix + path)
    const first = (await call('GET', `/?prefix=${prefix.slice(1)}&limit=3`)).json
    const after = encodeURIComponent(first.next)
    const second = (await call('GET', `/_pico?prefix=${prefix}&start_after=${after}`)).json
    expect(second.next).toBeNull()
    const names = [...first.items, ...second.items].map(({ name }) => name.slice(prefix.length))
    expect(names).toEqual(['A', 'a', 'a b?', 'x%2F', 'y\\z', 'ü'])
  })

  test('a long poll gives the next record, or 204 at its timeout', async () => {
    const name = await topicWith(['a'])
    const empty = await call('GET', `${name}?seq=now&live=long-poll`)
    expect(empty).toMatchObject({ status: 204, headers: { 'pico-next-seq': '1' } })
    const cursor = Number(empty.headers['pico-cursor'])
    const poll = async () => {
      const answer = await call('GET', `${name}?seq=1&live=long-poll&cursor=${cursor}`)
      return answer.status === 204 ? poll() : answer
    }
    const [answer] = await Promise.all([poll(), call('POST', name, { body: 'b' })])
    expect(answer.json).toMatchObject([{ seq: 1, body: 'b' }])
    expect(Number(answer.headers['pico-cursor'])).toBeGreaterThan(cursor)
  })

  test('events begin at once, follow the tail, and end with the topic', async () => {
    const name = await topicWith(['a'])
    const { stream, headers } = await open(node.url, version, 'GET', `${name}?live=sse&seq=now`)
    expect(headers['cache-control']).toContain('no-transform')
    const events = eventsOf(stream)
    expect((await events.next()).value).toEqual({
      event: 'control',
      id: expect.stringMatching(/^1:\d{13}$/),
      data: '{"next_seq":1,"up_to_date":true,"closed":false}',
    })
    await call('POST', name, { headers: { 'pico-closed': 'true' }, body: 'b' })
    const id = expect.stringMatching(/^2:\d{13}$/)
    expect(await collect(events)).toEqual([
      { event: 'data', id, data: expect.stringContaining('"body":"b"') },
      { event: 'control', id, data: '{"next_seq":2,"up_to_date":true,"closed":true}' },
    ])
    const resumed = await call('GET', `${name}?live=sse&seq=0`, { headers: { 'last-event-id': 2 } })
    expect(resumed.status).toBe(204)
  })

  test('a delete ends live readers', async () => {
    const name = await topicWith([])
    const { stream } = await open(node.url, version, 'GET', `${name}?live=sse`)
    await call('DELETE', name)
    expect(await collect(eventsOf(stream))).toMatchObject([{ event: 'control' }])
  })
})
