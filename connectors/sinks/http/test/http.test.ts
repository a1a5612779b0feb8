import { createServer } from 'node:http'
import { FatalError, parseJson, TransientError } from '@picomq/connector-sdk'
import {
  batchOf,
  firstTimestamp,
  openConnector,
  rows,
  sinkContract,
} from '@picomq/harness-connector-contract'
import { listenOnLoopback } from '@picomq/harness-services'
import { describe, expect, onTestFinished, test } from 'vitest'
import definition from '../src/index.js'

async function endpoint(statusOf = (_request) => 200) {
  const requests = []
  const server = createServer(async (incoming, response) => {
    const bytes = Buffer.concat(await incoming.toArray())
    const request = { url: incoming.url, headers: incoming.headers, bytes, body: bytes.toString() }
    request.status = statusOf(request)
    requests.push(request)
    response
      .writeHead(request.status, { location: '/elsewhere' })
      .end(`Cannot POST ${incoming.url}`)
  })
  const port = await listenOnLoopback(server)
  onTestFinished(() => server.close().closeAllConnections())
  const open = ({ path = '/in', ...settings } = {}) =>
    openConnector(definition, {
      url: `http://127.0.0.1:${port}${path}`,
      retry_delay: '1ms',
      ...settings,
    })
  return { port, requests, open }
}

describe.each([
  ['individual', (body) => [parseJson(body)]],
  ['ndjson', (body) => body.trimEnd().split('\n').map(parseJson)],
  ['json_array', parseJson],
])('%s, to an endpoint that honours Idempotency-Key', (batch_mode, entriesOf) => {
  sinkContract({
    definition,
    replay: 'once',
    tokens: true,
    refused: { unwanted: true },
    async target() {
      const { port, requests } = await endpoint(({ body }) =>
        body.includes('unwanted') ? 422 : 200,
      )
      return {
        port,
        settings: (via) => ({ url: `http://127.0.0.1:${via}/in`, batch_mode, retry_delay: '1ms' }),
        async read() {
          const accepted = requests.filter(({ status, body }) => status === 200 && body)
          const bodies = new Map(
            accepted.map(({ headers, body }) => [headers['idempotency-key'], body]),
          )
          return [...bodies.values()]
            .flatMap((body) => entriesOf(body))
            .map(({ payload }) => payload)
        },
      }
    },
  })
})

test('wraps bytes, and keeps topic text within one step of the path', async () => {
  const { requests, open } = await endpoint()
  const sink = await open({ path: '/in/{topic}?t={topic}', headers: { Authorization: 'Bearer x' } })
  const bytes = Buffer.from([255])
  const record = { key: Buffer.from('k'), headers: [{ name: 'h', value: bytes }] }
  await sink.write(batchOf([bytes], { topic: '/a b?c#d', schema: 'raw', record }))
  expect(requests).toMatchObject([
    { url: '/in/%2Fa%20b%3Fc%23d?t=%2Fa%20b%3Fc%23d', headers: { authorization: 'Bearer x' } },
  ])
  expect(JSON.parse(requests[0].body)).toEqual({
    metadata: {
      pico_topic: '/a b?c#d',
      pico_partition: 0,
      pico_offset: 0,
      pico_timestamp: firstTimestamp,
      pico_key: 'aw==',
      pico_headers: { h: { data: '/w==', pico_header_encoding: 'base64' } },
    },
    payload: { data: '/w==', pico_payload_encoding: 'base64' },
  })
})

test('raw sends the bytes, under a Content-Type that the settings may replace', async () => {
  const { requests, open } = await endpoint()
  const sink = await open({ batch_mode: 'raw', headers: { 'Content-Type': 'image/png' } })
  await sink.write(batchOf([Buffer.from([0, 255])], { schema: 'raw' }))
  expect(requests).toMatchObject([
    { bytes: Buffer.from([0, 255]), headers: { 'content-type': 'image/png' } },
  ])
})

test('splits a body that is too large, and rejects a record that is', async () => {
  const { requests, open } = await endpoint()
  const sink = await open({
    batch_mode: 'json_array',
    include_metadata: false,
    max_payload_size_bytes: 7,
  })
  const rejected = await sink.write(batchOf([1, 2, 3, 4, 'far too long', 5]))
  expect(requests.map(({ body }) => body)).toEqual(['[1,2,3]', '[4]', '[5]'])
  expect(rejected).toMatchObject([{ offset: 4n }])
})

test('another attempt at a batch goes on where the last one failed', async () => {
  let failures = 4
  const { requests, open } = await endpoint(({ body }) =>
    body === '2' && failures-- > 0 ? 503 : 200,
  )
  const sink = await open({ include_metadata: false })
  const batch = batchOf([1, 2])
  await expect(sink.write(batch)).rejects.toThrow(TransientError)
  await sink.write(batch)
  expect(requests.map(({ body }) => body).join('')).toBe('122222')
})

test.each([307, 401])('the status %i is fatal, at the health check too', async (status) => {
  const { requests, open } = await endpoint(() => status)
  await expect((await open()).write(batchOf(rows(1)))).rejects.toThrow(FatalError)
  expect(requests).toHaveLength(1)
  await expect(open({ health_check_enabled: true })).rejects.toThrow(FatalError)
})

test('a placeholder cannot choose the host', async () => {
  const { open } = await endpoint()
  await expect(open({ path: '{topic}/x' })).rejects.toThrow('placeholders only in its path')
})

test('a 409 for a request that is still in flight is waited out', async () => {
  let conflicts = 2
  const { requests, open } = await endpoint(() => (conflicts-- > 0 ? 409 : 200))
  expect(await (await open()).write(batchOf([1]))).toEqual([])
  expect(requests.map(({ status }) => status)).toEqual([409, 409, 200])
})

test('no reason quotes the path or query, even if the answer does', async () => {
  const { port, open } = await endpoint(() => 400)
  const sink = await open({ path: '/in/first-secret?token=second-secret' })
  expect(await sink.write(batchOf([1]))).toEqual([
    {
      offset: 0n,
      reason: `POST http://127.0.0.1:${port} answered 400 Cannot POST /in/***?token=***`,
    },
  ])
})

test('a record of release 0.1.0 keeps its Idempotency-Key', async () => {
  const { requests, open } = await endpoint()
  await (await open()).write(batchOf([1], { record: { legacy: true } }))
  expect(requests[0].headers['idempotency-key']).toBe(
    'ac7de24ff78e40661ee918fd1007f4cda19707c1ad28525a04e62b0137954903',
  )
})
