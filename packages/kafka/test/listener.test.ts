import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Connections, MemoryBudget, silentLogger } from '@picomq/common'
import { eventually, missing, tempFolder } from '@picomq/harness-services'
import { describe, expect, test } from 'vitest'
import { decodeResponse, encodeRequest, produceRequest } from './raw-client.js'
import { batchOf, deferred, stagedNode } from './staged-node.js'

const mebibyte = 2 ** 20
const large = batchOf(Buffer.alloc(mebibyte))
const longWait = { maxWaitMs: 60_000, minBytes: 1 }

describe('start and stop', () => {
  test('a client that comes early waits for the node', async () => {
    const node = await stagedNode({ serve: false })
    const answer = (await node.connect()).produce('t', batchOf('early'))
    await node.connect()
    node.listener.serve(node.gateway)
    expect(await answer).toMatchObject({ errorCode: 0 })
  })

  test('closing ends a wait, and still answers a write that is under way', async () => {
    const node = await stagedNode()
    const write = deferred()
    node.stage.durable = () => write.promise
    const produced = (await node.connect()).produce('t', batchOf('last'))
    const fetched = (await node.connect()).fetch('t', 100, longWait)
    await eventually(() => node.appended.length === 1 && node.stage.followers === 1)
    const closed = node.listener.close(60_000)
    expect(await fetched).toMatchObject({ errorCode: 0, highWatermark: 100 })
    write.resolve()
    expect(await produced).toMatchObject({ errorCode: 0, baseOffset: 0 })
    await closed
  })

  test('a client that leaves lets go of the partitions that it waited on', async () => {
    const node = await stagedNode()
    const client = await node.connect()
    client.fetch('t', 100, longWait)
    await eventually(() => node.stage.followers === 1)
    client.close()
    await eventually(() => node.stage.followers === 0)
  })

  test('each request is reported', async () => {
    const node = await stagedNode()
    const client = await node.connect()
    await client.produce('t', large)
    await client.fetch('t', 98)
    await client.fetch('t', 101)
    expect(node.reports).toMatchObject([
      { api: 'Produce', error: undefined, records: 1 },
      { api: 'Fetch', error: undefined, records: 2 },
      { api: 'Fetch', error: 'OFFSET_OUT_OF_RANGE', records: 0 },
    ])
    expect(node.reports[0].requestBytes).toBeGreaterThan(mebibyte)
  })
})

describe('limits', () => {
  test('a frame that comes byte by byte is served', async () => {
    const node = await stagedNode()
    const client = await node.connect()
    const frame = encodeRequest('Produce', produceRequest('t', batchOf('slow')))
    for (const byte of frame.subarray(0, -1)) {
      await new Promise((resolve) =>
        client.socket.write(Buffer.of(byte), () => setImmediate(resolve)),
      )
    }
    expect(
      decodeResponse('Produce', await client.exchange(frame.subarray(-1))).responses,
    ).toHaveLength(1)
    expect(await node.bodies()).toEqual(['slow'])
  })

  test.each([
    ['a frame over the limit', { limits: { requestBytesMax: 1000 } }, '000003e9'],
    ['a negative size', {}, 'ffffffff'],
    ['a large frame before login', { authRequired: true }, '00080001'],
    [
      'a frame that never ends',
      { limits: { requestTimeoutMs: 1, stallTimeoutMs: 50 } },
      '0000100000',
    ],
    [
      'silence before login',
      { authRequired: true, limits: { loginTimeoutMs: 1, stallTimeoutMs: 50 } },
      '',
    ],
  ])('%s closes the connection', async (_, options, hex) => {
    const client = await (await stagedNode(options)).connect()
    expect(await client.exchange(Buffer.from(hex, 'hex'))).toBe('closed')
  })

  test('a connection too many is closed', async () => {
    const connections = new Connections(new MemoryBudget(), { max: 1, remedy: '' }, silentLogger)
    const node = await stagedNode({ connections })
    const first = await node.connect()
    await first.send('ApiVersions')
    expect(await (await node.connect()).send('ApiVersions')).toBe('closed')
    expect((await first.send('ApiVersions')).errorCode).toBe(0)
  })

  test('a spent budget holds back large requests but not small ones, and never for good', async () => {
    const node = await stagedNode({ memory: new MemoryBudget({ requests: mebibyte / 2 }) })
    const write = deferred()
    node.stage.durable = () => write.promise
    const clients = await Promise.all(Array.from({ length: 8 }, () => node.connect()))
    const answers = clients.flatMap((client) => [1, 2].map(() => client.produce('t', large)))
    await eventually(() => node.appended.length > 0)
    const other = await node.connect()
    for (let round = 0; round < 50; round++) await other.send('ApiVersions')
    expect(node.appended.length).toBe(1)
    write.resolve()
    expect((await Promise.all(answers)).map(({ errorCode }) => errorCode)).toEqual(
      Array(16).fill(0),
    )
  })

  test('a client that stops halfway through a frame is cut off, and gives its room back', async () => {
    const memory = new MemoryBudget({ requests: mebibyte / 4 })
    const client = await (await stagedNode({ memory, limits: { stallTimeoutMs: 50 } })).connect()
    const frame = encodeRequest('Produce', produceRequest('t', large))
    expect(await client.exchange(frame.subarray(0, mebibyte / 2))).toBe('closed')
    await eventually(() => memory.requests.held === 0)
  })

  test('a client that reads nothing is served no further, and others get single batches', async () => {
    const node = await stagedNode({
      memory: new MemoryBudget({ responses: 56 * mebibyte }),
      limits: { stallTimeoutMs: 600_000 },
    })
    node.stage.stored = batchOf(Buffer.alloc(8 * mebibyte - 1000))
    const healthy = await node.connect()
    expect((await healthy.fetch('t', 0)).records.length).toBe(2 * node.stage.stored.length)
    const stuck = []
    while (stuck.length < 3) {
      const client = await node.connect()
      client.socket.pause()
      for (let count = 0; count < 20; count++) client.fetch('t', 0)
      stuck.push(client)
      await eventually(() => node.reports.length > stuck.length)
    }
    expect((await healthy.fetch('t', 0)).records.length).toBe(node.stage.stored.length)
    expect(node.reports.length).toBe(5)
  })

  test('once the budget is spent, a client that reads nothing is cut off', async () => {
    const reasons = []
    const logger = { warn: (_, { reason }) => reasons.push(reason) }
    const memory = new MemoryBudget({ responses: mebibyte })
    const node = await stagedNode({ memory, limits: { stallTimeoutMs: 100 }, logger })
    node.stage.stored = batchOf(Buffer.alloc(30 * mebibyte))
    const client = await node.connect()
    client.socket.pause()
    const answer = client.fetch('t', 0)
    await eventually(() => expect(reasons).toEqual(['it does not read its responses']))
    client.socket.resume()
    expect(await answer).toBe('closed')
    await eventually(() => memory.responses.held === 0)
  })

  test('readers of one oversized batch share its room, and one of another waits for it', async () => {
    const memory = new MemoryBudget({ responses: mebibyte })
    const node = await stagedNode({ memory, limits: { stallTimeoutMs: 600_000 } })
    node.stage.stored = batchOf(Buffer.alloc(30 * mebibyte))
    const clients = await Promise.all([node.connect(), node.connect(), node.connect()])
    for (const { socket } of clients) socket.pause()
    const answers = [clients[0].fetch('t', 0), clients[1].fetch('t', 0)]
    await eventually(() => node.reports.length === 2)
    answers.push(clients[2].fetch('t', 1))
    await eventually(() => memory.responses.contended)
    expect(Math.round(memory.responses.held / mebibyte)).toBe(30)
    for (const { socket } of clients) socket.resume()
    for (const { records } of await Promise.all(answers)) {
      expect(records.equals(node.stage.stored)).toBe(true)
    }
    await eventually(() => memory.responses.held === 0)
  })
})

describe.skipIf(missing('openssl'))('TLS', () => {
  function certificate() {
    const cwd = tempFolder('tls')
    const args =
      'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key -out cert ' +
      '-subj /CN=test -addext subjectAltName=IP:127.0.0.1'
    execFileSync('openssl', args.split(' '), { cwd, stdio: 'ignore' })
    return { cert: readFileSync(join(cwd, 'cert')), key: readFileSync(join(cwd, 'key')) }
  }

  test('a new certificate serves new connections, and a bad one changes nothing', async () => {
    const [first, second] = [certificate(), certificate()]
    const node = await stagedNode({ tls: first })
    const old = await node.connect({ ca: first.cert })
    expect(await (await node.connect()).send('ApiVersions')).toBe('closed')

    node.listener.reloadTls(second)
    expect(() => node.listener.reloadTls({ cert: first.cert, key: second.key })).toThrow()
    await expect(node.connect({ ca: first.cert })).rejects.toThrow(/certificate/)
    for (const client of [old, await node.connect({ ca: second.cert })]) {
      expect(await client.produce('t', large)).toMatchObject({ errorCode: 0 })
    }
  })
})

test.each([
  [110, 110],
  [251, 'closed'],
])('a listing of %i thousand partitions is whole, or refused', async (count, expected) => {
  const node = await stagedNode()
  const leaders = Array.from({ length: 1000 }, (_, partition) => ({ partition }))
  node.stage.listLeaders = async (last = 0) => ({
    topics: [{ name: `/t${last}`, leaders }],
    next: last + 1 < count ? last + 1 : null,
  })
  const frame = await (await node.connect()).exchange(
    encodeRequest('Metadata', { topics: [] }, { version: 0 }),
  )
  // After the correlation id and an empty list of brokers.
  expect(frame === 'closed' ? frame : frame.readInt32BE(8)).toBe(expected)
})
