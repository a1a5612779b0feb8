import { FatalError, parseSettings } from '@picomq/connector-sdk'
import {
  batchOf,
  expectExactOrRejected,
  expectKeptApart,
  openConnector,
  rows,
  sinkContract,
} from '@picomq/harness-connector-contract'
import { realServer } from '@picomq/harness-services'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import definition from '../src/index.js'
import { redirectTarget } from '../src/stream-load.js'
import { realDoris, startDoris } from './server.js'

const real = realServer('PICO_TEST_DORIS_URL')
let server: Awaited<ReturnType<typeof startDoris>>
let count = 0
beforeAll(async () => {
  server = real ? realDoris(real) : await startDoris()
})
afterAll(() => server.stop())

const settingsFor = (table, port = server.port) => ({
  fe_url: `http://127.0.0.1:${port}`,
  database: 'test',
  table,
  username: 'root',
  password: '',
  batch_size: 10,
  retry_delay: '1ms',
})
const open = (table, more) => openConnector(definition, { ...settingsFor(table), ...more })
async function created() {
  const table = `t${Date.now()}_${++count}`
  await server.create(table)
  return table
}

describe.for([
  {},
  { output_format: 'csv', columns: "n, text,\r\n big, unused = concat(text, ',')" },
])('with %j', (format) => {
  sinkContract({
    definition,
    replay: 'once',
    tokens: true,
    refused: { n: null },
    async target() {
      const table = await created()
      return {
        port: server.port,
        settings: (port) => ({ ...settingsFor(table, port), ...format }),
        read: () => server.read(table),
      }
    },
  })
})

test('logs the rows that max_filter_ratio lets go', async () => {
  const sink = await open(await created(), { max_filter_ratio: 0.5 })
  expect(await sink.write(batchOf([...rows(2), { n: null }]))).toEqual([])
  expect(sink.logged).toEqual([expect.stringContaining('dropped 1 bad rows')])
})

test('a missing table, a wrong password and a redirect that is not allowed are fatal', async () => {
  const table = await created()
  await expect(open('absent')).rejects.toThrow(FatalError)
  await expect(open(table, { password: 'wrong' })).rejects.toThrow(FatalError)
  const sink = await open(table, { allowed_redirect_hosts: [`127.0.0.1:${server.port}`] })
  await expect(sink.write(batchOf(rows(1)))).rejects.toThrow(/allowed_redirect_hosts/)
  expect(await server.read(table)).toEqual([])
})

test('a redirect leaves TLS only if that is allowed', () => {
  const follow = (more) =>
    redirectTarget(
      parseSettings(definition.settings, { ...settingsFor('t'), ...more }),
      new URL('https://127.0.0.1'),
      'http://u:p@127.0.0.1/a',
    )
  expect(() => follow({})).toThrow(/without TLS/)
  expect(follow({ allow_insecure_redirect: true }).href).toBe('http://127.0.0.1/a')
})

describe.skipIf(real)('faults', () => {
  test('a load whose answer is lost is awaited under its label', async () => {
    const table = await created()
    Object.assign(server.faults, { loseAnswers: 1, running: 1, loads: 0 })
    expect(await (await open(table)).write(batchOf(rows(2)))).toEqual([])
    expect(server.faults.loads).toBe(3)
    expect(await server.read(table)).toEqual(rows(2))
  })

  test('a password that is changed under a running sink is fatal', async () => {
    const sink = await open(await created())
    server.faults.password = 'new'
    onTestFinished(() => void Object.assign(server.faults, { password: '' }))
    await expect(sink.write(batchOf(rows(1)))).rejects.toThrow(FatalError)
  })

  test('follows five redirects at most', async () => {
    const sink = await open(await created())
    Object.assign(server.faults, { loop: true, loads: 0 })
    await expect(sink.write(batchOf(rows(1)))).rejects.toThrow(/more than 5 times/)
    server.faults.loop = false
    expect(server.faults.loads).toBe(5)
  })

  test('sends each awkward value exactly, or rejects it', async () => {
    const table = await created()
    const columns = { text: 'text', big: 'integer', price: 'decimal', day: 'date', at: 'time' }
    await expectExactOrRejected({
      sink: await open(table),
      columns,
      letterCase: true,
      read: () => server.read(table),
    })
  })

  test('a row without a partition stops the sink, and is not rejected', async () => {
    const sink = await open(await created())
    await expect(sink.write(batchOf(rows(2, 9999)))).rejects.toThrow(/has no partition/)
  })

  test('by default the password follows no redirect to another host', async () => {
    const sink = await open(await created())
    Object.assign(server.faults, { host: 'localhost', loads: 0 })
    onTestFinished(() => void Object.assign(server.faults, { host: '127.0.0.1' }))
    await expect(sink.write(batchOf(rows(1)))).rejects.toThrow(/allowed_redirect_hosts/)
    expect(server.faults.loads).toBe(0)
  })

  test('topics that would share a table are refused', async () => {
    await server.create('a_b')
    await expectKeptApart(await open('{topic}'), ['a.b', 'a_b'])
  })

  test('a batch of release 0.1.0 has the label that it had', async () => {
    await server.create('old')
    const sink = await open('old')
    for (const _ of [0, 1]) await sink.write(batchOf(rows(2), { record: { legacy: true } }))
    expect(sink.logged).toEqual([
      expect.stringContaining(' picomq-89b2288a3e2b767c83e1a952-0-0-1 '),
    ])
  })
})
