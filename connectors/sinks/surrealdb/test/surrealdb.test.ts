import { FatalError, jsonNumber, parseJson } from '@picomq/connector-sdk'
import {
  batchOf,
  expectExactOrRejected,
  expectKeptApart,
  firstTimestamp,
  openConnector,
  rows,
  sinkContract,
} from '@picomq/harness-connector-contract'
import { missingEngine, realServer } from '@picomq/harness-services'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import definition from '../src/index.js'
import { startSurreal } from './server.js'

const real = realServer('PICO_TEST_SURREALDB_URL')

describe.skipIf(!real && missingEngine('@surrealdb/node'))('the SurrealDB sink', () => {
  let server: Awaited<ReturnType<typeof startSurreal>>
  let count = 0
  beforeAll(async () => {
    server = real ?? (await startSurreal())
  })
  afterAll(() => server.stop())

  const fresh = () => `t${Date.now()}_${++count}`
  const settingsFor = (table, port = server.port) => ({
    endpoint: `127.0.0.1:${port}`,
    namespace: 'test',
    database: 'test',
    table,
    username: 'root',
    password: 'root',
    auto_define_table: true,
    define_indexes: true,
    retry_delay: '1ms',
  })
  const open = (table, more) => openConnector(definition, { ...settingsFor(table), ...more })
  async function sql(body) {
    const headers = {
      authorization: `Basic ${btoa('root:root')}`,
      accept: 'application/json',
      'surreal-ns': 'test',
      'surreal-db': 'test',
    }
    const answer = await fetch(`${server.url}/sql`, { method: 'POST', headers, body })
    return parseJson(await answer.text()).at(-1).result
  }

  sinkContract({
    definition,
    replay: 'once',
    refused: { text: 'x'.repeat(2 ** 20) },
    async target() {
      const table = fresh()
      return {
        port: server.port,
        settings: (port) => settingsFor(table, port),
        read: () => sql(`SELECT VALUE payload FROM ${table}`),
      }
    },
  })

  test('stores bytes and metadata in a table that a topic names', async () => {
    const table = fresh()
    const record = { key: Buffer.of(0), headers: [{ name: 'h"', value: Buffer.from('a:b') }] }
    await (await open(`${table}{topic}`)).write(
      batchOf([Buffer.of(255)], { topic: '/`;', schema: 'raw', record }),
    )
    expect(await sql(`SELECT * OMIT id FROM ${table}___`)).toEqual([
      {
        pico_topic: '/`;',
        pico_partition: 0,
        pico_offset: 0,
        pico_timestamp: firstTimestamp,
        pico_schema: 'raw',
        pico_key: 'AA==',
        pico_headers: { 'h"': 'a:b' },
        payload: '/w==',
        payload_encoding: 'base64',
      },
    ])
  })

  test('keeps the digits of numbers, or rejects them', async () => {
    const table = fresh()
    const numbers = parseJson(
      `[18446744073709551615, 0.12345678901234567891, -0.5, 1e21, ${'9'.repeat(30)}]`,
    )
    expect(await (await open(table)).write(batchOf(numbers))).toMatchObject([{ offset: 4n }])
    const stored = await sql(`SELECT VALUE <string> payload FROM ${table}`)
    expect(stored.map((text) => text.replace(/(dec|f)$/, ''))).toEqual([
      ...numbers.slice(0, 3).map(String),
      `1${'0'.repeat(21)}`,
    ])
  })

  test("rejects the rows that the table's own index or rule refuses", async () => {
    const table = fresh()
    const sink = await open(table)
    await sql(
      `DEFINE FIELD payload ON ${table} TYPE int; DEFINE INDEX one ON ${table} FIELDS payload UNIQUE`,
    )
    const rejected = await sink.write(batchOf([1, 'does not exist', 1, 2]))
    expect(rejected.map(({ offset }) => offset)).toEqual([1n, 2n])
    expect(await sql(`SELECT VALUE payload FROM ${table}`)).toEqual([1, 2])
  })

  test.skipIf(real)('tries again after a conflict; a wrong password is fatal', async () => {
    const table = fresh()
    const sink = await open(table)
    server.state.conflicts = 2
    expect(await sink.write(batchOf(rows(2)))).toEqual([])
    expect(await sql(`SELECT VALUE payload.n FROM ${table}`)).toEqual([0, 1])
    await expect(open(table, { password: 'wrong' })).rejects.toThrow(FatalError)
  })

  test('takes over a table of release 0.1.0, and orders its offsets as numbers', async () => {
    const table = fresh()
    const id = `t${Buffer.from('orders.eu').toString('hex')}_p0_o9`
    await sql(
      `INSERT INTO ${table} {id: '${id}', pico_partition: '0', pico_offset: '9', pico_timestamp: '1'}`,
    )
    const sink = await open(table)
    await sink.write(batchOf(rows(1), { from: 9, record: { legacy: true } }))
    await sink.write(batchOf(rows(2), { from: 10 }))
    expect(await sql(`SELECT VALUE pico_offset FROM ${table} ORDER BY pico_offset DESC`)).toEqual([
      11, 10, 9,
    ])
  })

  test('stores each awkward value exactly, or rejects it', async () => {
    const table = fresh()
    const read = async () =>
      (
        await sql(
          `SELECT payload.n AS n, payload.v AS v, type::is_number(payload.v) AS number, <string> payload.v AS text FROM ${table}`,
        )
      ).map(({ n, v, number, text }) => ({
        n,
        v: number ? jsonNumber(text.replace(/(dec|f)$/, '')) : v,
      }))
    await expectExactOrRejected({ sink: await open(table), columns: { v: 'any' }, read }, 200)
  })

  test('topics that would share a table are refused', async () => {
    await expectKeptApart(await open(`${fresh()}{topic}`), ['a.b', 'a_b'])
  })
})
