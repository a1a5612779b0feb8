import { createServer } from 'node:http'
import { FatalError } from '@picomq/connector-sdk'
import {
  batchOf,
  expectExactOrRejected,
  expectKeptApart,
  expectMirror,
  openConnector,
  rows,
  sinkContract,
} from '@picomq/harness-connector-contract'
import { listenOnLoopback } from '@picomq/harness-services'
import { expect, onTestFinished, test } from 'vitest'
import definition from '../src/index.js'

export function describeSink(server) {
  let indexCount = 0
  const settingsFor = (index, port = server.port) => ({
    url: `http://127.0.0.1:${port}`,
    index,
    index_mapping: '{"mappings": {"properties": {"n": {"type": "long"}}}}',
  })
  const open = (index, settings) =>
    openConnector(definition, { ...settingsFor(index), ...settings })

  async function hits(index) {
    await server.call('POST', `/${index}/_refresh`)
    return (await server.call('GET', `/${index}/_search?size=100&version=true&sort=pico_offset`))
      .hits.hits
  }

  sinkContract({
    definition,
    replay: 'once',
    refused: { n: 'no number' },
    async target() {
      const index = `sink-${++indexCount}`
      return {
        port: server.port,
        settings: (port) => settingsFor(index, port),
        read: async () => (await hits(index)).map(({ _source }) => _source),
      }
    },
  })

  test('of one answer, a 429 is retried, a mapping error rejected, and the rest written once', async () => {
    let throttled = false
    // Keeps the first document of the first request from the server, and answers 429 for it.
    const front = createServer(async (request, response) => {
      if (request.method !== 'POST')
        return response.end(JSON.stringify(await server.call('GET', request.url)))
      const lines = Buffer.concat(await request.toArray())
        .toString()
        .split('\n')
      const answer = await server.call(
        'POST',
        request.url,
        lines.slice(throttled ? 0 : 2).join('\n'),
      )
      const error = { type: 'es_rejected_execution_exception', reason: 'the queue is full' }
      if (!throttled) answer.items.unshift({ index: { status: 429, error } })
      throttled = true
      response.end(JSON.stringify(answer))
    })
    onTestFinished(() => front.close().closeAllConnections())
    await (await open('busy')).write(batchOf(rows(1), { from: 9 }))
    const sink = await open('busy', { url: `http://127.0.0.1:${await listenOnLoopback(front)}` })
    const rejected = await sink.write(batchOf([...rows(2), { n: 'x' }, ...rows(1, 3)]))
    expect(rejected).toEqual([{ offset: 2n, reason: expect.stringContaining('mapper_parsing') }])
    expect(
      (await hits('busy')).map(({ _id, _version }) => `${_id.split(':')[2]} v${_version}`),
    ).toEqual(['0 v1', '1 v1', '3 v1', '9 v1'])
  })

  test('shapes any payload as a document, in an index with a legal name', async () => {
    const sink = await open('{topic}')
    const payloads = [Buffer.from([255]), Buffer.from('5'), Buffer.from('{"pico_offset":"mine"}')]
    await sink.write(
      batchOf(payloads, { topic: '/A b*', schema: 'raw', record: { key: Buffer.from('k') } }),
    )
    expect((await hits('a_b_')).map(({ _source }) => _source)).toMatchObject([
      { data: '/w==', data_type: 'raw', pico_key: 'aw==' },
      { value: 5 },
      { pico_offset: 2, payload_pico_offset: 'mine' },
    ])
  })

  test('a missing or closed index is fatal, and rejects nothing', async () => {
    await expect(open('absent', { create_index_if_not_exists: false })).rejects.toThrow(FatalError)
    const sink = await open('closed')
    await server.call('POST', '/closed/_close')
    await expect(sink.write(batchOf(rows(1)))).rejects.toThrow(FatalError)
  })

  test('prices sum up in an index of its own, and are rejected by one that would cut them', async () => {
    await server.call('PUT', '/theirs', {})
    const batch = batchOf([10, 0.99, 5.5].map((price) => ({ price, _id: 'mine' })))
    expect(await (await open('theirs')).write(batch)).toMatchObject([
      { offset: 1n, reason: expect.stringContaining('maps it as long') },
      { offset: 2n },
    ])
    expect(await (await open('ours')).write(batch)).toEqual([])
    expect((await hits('ours'))[0]._source).toMatchObject({ payload__id: 'mine' })
    const found = await server.call('POST', '/ours/_search', {
      aggs: { all: { sum: { field: 'price' } } },
    })
    expect(found.aggregations.all.value).toBeCloseTo(16.49, 10)
  })

  test('indexes each awkward value exactly, or rejects it', async () => {
    const properties = {
      n: { type: 'long' },
      small: { type: 'short' },
      big: { type: 'long' },
      ratio: { type: 'double' },
    }
    await expectExactOrRejected(
      {
        sink: await open('typed', { index_mapping: { mappings: { properties } } }),
        columns: { small: 'integer', big: 'integer', ratio: 'double' },
        async read() {
          await server.call('POST', '/typed/_refresh')
          const found = await server.call('POST', '/typed/_search', {
            size: 1000,
            docvalue_fields: Object.keys(properties),
          })
          // What is no single number, such as a list, is shown as it was sent.
          return found.hits.hits.map(({ _source, fields }) =>
            Object.fromEntries(
              Object.keys(properties).map((name) => [
                name,
                Array.isArray(_source[name]) ? _source[name] : (fields[name]?.[0] ?? _source[name]),
              ]),
            ),
          )
        },
      },
      400,
    )
  })

  test('topics that differ in letter case do not share an index', async () => {
    await expectKeptApart(await open('{topic}'), ['t.Ann', 't.ann'])
  })

  test('a record of release 0.1.0 keeps its id', async () => {
    await (await open('old')).write(batchOf(rows(1), { record: { legacy: true } }))
    expect(await hits('old')).toMatchObject([{ _id: 'orders.eu:0:0' }])
  })

  test('of two partitions that bring a field at once, the second is held to its type', async () => {
    await server.call('PUT', '/raced', {})
    const sink = await open('raced')
    const written = [10, 0.99].map((price, partition) =>
      sink.write(batchOf([{ price }], { partition })),
    )
    const rejected = (await Promise.all(written)).flat()
    await hits('raced')
    const found = await server.call('POST', '/raced/_search', {
      aggs: { all: { sum: { field: 'price' } } },
    })
    expect(Number(found.aggregations.all.value)).toBeCloseTo(rejected.length > 0 ? 10 : 10.99)
  })

  test('mirrors a table', async () => {
    await expectMirror(await open('mirror', { write_mode: 'mirror' }), async () => {
      await server.call('POST', '/mirror/_refresh')
      return (await server.call('GET', '/mirror/_search')).hits.hits.map(({ _source }) => _source)
    })
  })
}
