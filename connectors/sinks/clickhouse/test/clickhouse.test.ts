import { FatalError, parseJson } from '@picomq/connector-sdk'
import {
  batchOf,
  expectExactOrRejected,
  openConnector,
  rows,
  sinkContract,
  topicId,
} from '@picomq/harness-connector-contract'
import { missingEngine, realServer, type StandIn } from '@picomq/harness-services'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import definition from '../src/index.js'
import { startClickHouse } from './server.js'

const real = realServer('PICO_TEST_CLICKHOUSE_URL')

describe.skipIf(!real && missingEngine('chdb'))('the ClickHouse sink', () => {
  let server: StandIn
  let tableCount = 0
  beforeAll(async () => {
    server = real ?? (await startClickHouse())
  })
  afterAll(() => server.stop())

  async function sql(query) {
    const headers = { authorization: `Basic ${btoa('default:')}` }
    const answer = await fetch(`${server.url}/?${new URLSearchParams({ query })}`, {
      method: 'POST',
      headers,
    })
    const text = await answer.text()
    expect(answer.status, text).toBe(200)
    return text
      .split('\n')
      .filter(Boolean)
      .map((line) => parseJson(line))
  }
  const read = (table, what = '*') =>
    sql(`SELECT ${what} FROM ${table} ORDER BY n FORMAT JSONEachRow`)
  async function created(columns, window = 100) {
    const table = `t${Date.now()}_${++tableCount}`
    await sql(
      `CREATE TABLE ${table} (n Int32, ${columns}) ENGINE MergeTree ORDER BY n SETTINGS non_replicated_deduplication_window = ${window}`,
    )
    return table
  }
  const open = (table, more) => openConnector(definition, { url: server.url, table, ...more })

  describe.for(['json_each_row', 'row_binary'])('with %s', (insert_format) => {
    sinkContract({
      definition,
      replay: 'once',
      tokens: true,
      refused: { n: 'four', text: '', big: 1 },
      async target() {
        const table = await created('text String, big Int64')
        return {
          port: server.port,
          settings: (port) => ({
            url: `http://127.0.0.1:${port}`,
            table,
            insert_format,
            retry_delay: 0,
          }),
          read: () => read(table),
        }
      },
    })

    test('stores each awkward value exactly, or rejects it', async () => {
      const types = {
        i8: ['Int8', 'integer'],
        i32: ['Int32', 'integer'],
        u64: ['Nullable(UInt64)', 'integer'],
        f: ['Float32', 'float'],
        d: ['Float64', 'double'],
        price: ['Decimal(9, 2)', 'decimal'],
        text: ['String', 'text'],
        ok: ['Bool', 'boolean'],
        day: ['Date', 'date'],
        wide: ['Date32', 'date'],
        at: ["DateTime('UTC')", 'time'],
        ms: ["DateTime64(3, 'UTC')", 'time'],
        ns: ["DateTime64(9, 'UTC')", 'time'],
      }
      const entries = Object.entries(types)
      const table = await created(entries.map(([name, [type]]) => `${name} ${type}`).join())
      await expectExactOrRejected(
        {
          sink: await open(table, { insert_format }),
          columns: Object.fromEntries(entries.map(([name, [, kind]]) => [name, kind])),
          required: true,
          letterCase: true,
          read: () => read(table),
        },
        1500,
      )
    })

    test('rejects what matches no column, and keeps headers in a column of their own', async () => {
      const table = await created("pico_headers Map(String, String), text String DEFAULT ''")
      const record = { headers: [{ name: 'h', value: Buffer.from('v') }] }
      const batch = batchOf(
        [{ data: { n: 0 } }, { n: 1, more: 1 }, { n: 2, text: null }, { n: 3 }],
        { record },
      )
      expect(await (await open(table, { insert_format })).write(batch)).toHaveLength(3)
      expect(await read(table)).toEqual([{ n: 3, pico_headers: { h: 'v' }, text: '' }])
    })
  })

  test.skipIf(real)(
    'waits for shards, and gives a batch of release 0.1.0 the token that it had',
    async () => {
      const sink = await open(await created('text String, big Int64'))
      await sink.write(batchOf(rows(2), { record: { legacy: true } }))
      expect(server.inserts.at(-1)).toMatchObject({
        insert_deduplication_token: `${topicId}-0-0-1`,
        insert_distributed_sync: '1',
      })
    },
  )

  test.for([
    ['csv', ','],
    ['tsv', '\t'],
  ])('a %s cell that would wrap is rejected', async ([string_format, between]) => {
    const table = await created('text String, day Date')
    const lines = [
      '3000000000|a|2024-01-01',
      '1|a|1965-01-01',
      '2|\\N|2024-01-01',
      '3|a|2024-01-01',
    ]
    const batch = batchOf(
      lines.map((line) => line.replaceAll('|', between)),
      { schema: 'text' },
    )
    await (await open(table, { insert_format: 'string', string_format })).write(batch)
    expect(await read(table)).toEqual([{ n: 3, text: 'a', day: '2024-01-01' }])
  })

  test("row_binary stores each type as the engine's own JSON reader does", async () => {
    const table =
      await created(`a UInt256, b Bool, c Float32, d Decimal(30, 4), e FixedString(3), f UUID, g Date,
      h DateTime('UTC'), i DateTime64(6, 'UTC'), j Enum8('x,\\')' = -1), k Array(Nullable(Int8)), ip IPv4,
      l Map(String, Array(UInt16)), m Tuple(p Date32, q LowCardinality(Nullable(String))),
      o String DEFAULT 'given', r Nullable(Float64), s Int32 MATERIALIZED n + 1`)
    const row =
      parseJson(`{"a": 18446744073709551616, "b": true, "c": 0.5, "d": -12345678901234567890.1234,
      "e": "é", "f": "00112233-4455-6677-8899-aabbccddeeff", "g": "2024-02-29", "h": "2024-05-06T09:08:09+02:00",
      "i": "1969-12-31 23:59:59.000001", "j": "x,')", "k": [-1, null], "ip": "127.0.0.1",
      "l": {"${'k'.repeat(200)}": [65535]}, "m": {"p": "1950-01-01", "q": null}}`)
    expect(await (await open(table)).write(batchOf([{ ...row, n: 0 }]))).toEqual([])
    const binary = await open(table, { insert_format: 'row_binary' })
    const rejected = await binary.write(
      batchOf([{ ...row, n: 1 }, { n: 2 }, { ...row, n: 2 ** 31 }], { from: 1 }),
    )
    expect(rejected).toMatchObject([{ reason: 'a: a value is required' }, { offset: 3n }])
    const [fromJson, fromBinary] = await read(table, '* EXCEPT n')
    expect(fromBinary).toEqual(fromJson)
    expect(fromBinary).toMatchObject({ o: 'given', r: null, h: '2024-05-06 07:08:09' })
  })

  test.for([
    ['csv', '\uFEFF0,"a ""b""\n"\r\n', '1,"open""', '2,x\n3,y'],
    ['tsv', '0\ta "b"\\n\r\n', '1\topen\\', '2\tx\n3\ty'],
    ['json_each_row', '{"n": 0,\n"text": "a \\"b\\"\\n"}\r\n', '{"n": 1', '{"n": 2}{"n": 3}'],
  ])(
    'a %s payload is one row or a rejection, and its replay is dropped',
    async ([string_format, ...lines]) => {
      const table = await created('text String')
      const sink = await open(table, { insert_format: 'string', string_format })
      const batch = batchOf(lines, { schema: 'text' })
      await sink.write(batch)
      expect(await sink.write(batch)).toMatchObject([{ offset: 1n }, { offset: 2n }])
      expect(await read(table)).toEqual([{ n: 0, text: 'a "b"\n' }])
    },
  )

  test('a view that fails on a row is fatal, and the rows are stored once when it is mended', async () => {
    const [table, copy] = [await created('text String'), await created('value Int32')]
    await sql(
      `CREATE MATERIALIZED VIEW ${table}_view TO ${copy} AS SELECT n, toInt32(text) AS value FROM ${table}`,
    )
    const sink = await open(table)
    const payloads = ['0', 'one', '2'].map((text, n) => ({ n, text }))
    await expect(sink.write(batchOf(payloads))).rejects.toThrow(FatalError)
    await sql(`DROP VIEW ${table}_view`)
    await sink.write(batchOf(payloads))
    expect(await read(table)).toEqual(payloads)
  })

  test('a batch over too many partitions is split', async () => {
    const table = `parted${Date.now()}`
    await sql(`CREATE TABLE ${table} (n Int32) ENGINE MergeTree PARTITION BY n ORDER BY n`)
    const payloads = Array.from({ length: 101 }, (_, n) => ({ n }))
    expect(await (await open(table, { max_retries: 0 })).write(batchOf(payloads))).toEqual([])
    expect(await read(table)).toEqual(payloads)
  })

  test('warns of a table that keeps replays; a missing table or a wrong password is fatal', async () => {
    const table = await created('text String', 0)
    expect((await open(table)).logged).toEqual([expect.stringContaining('repeats rows')])
    await expect(open("a'`\\")).rejects.toThrow(/does not exist/)
    await expect(open(table, { password: 'wrong' })).rejects.toThrow(FatalError)
  })

  test('a table that is emptied takes its records again', async () => {
    const table = await created('text String, big Int64')
    const sink = await open(table)
    await sink.write(batchOf(rows(2)))
    await sql(`TRUNCATE TABLE ${table}`)
    await sink.write(batchOf(rows(2)))
    expect(await read(table, 'n')).toHaveLength(2)
  })
})
