import { FatalError, parseJson } from '@picomq/connector-sdk'
import {
  batchOf,
  firstTimestamp,
  openConnector,
  rows,
  sinkContract,
} from '@picomq/harness-connector-contract'
import { missing, type Postgres, startPostgres } from '@picomq/harness-services'
import pg from 'pg'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import definition from '../src/index.js'

describe.skipIf(missing('postgres'))('the Postgres sink', () => {
  let server: Postgres
  let pool: pg.Pool
  let tableCount = 0
  beforeAll(async () => {
    server = await startPostgres({ settings: { fsync: 'off' } })
    pool = new pg.Pool({ connectionString: server.url })
  })
  afterAll(async () => {
    await pool.end()
    await server.stop()
  })

  const query = async (text) => (await pool.query(text)).rows
  const settingsFor = (target_table, port = server.port) => ({
    connection_string: `postgres://postgres@127.0.0.1:${port}/postgres`,
    target_table,
    auto_create_table: true,
    payload_format: 'json',
    batch_size: 10,
    retry_delay: '1ms',
  })
  const open = (table, settings, context) =>
    openConnector(definition, { ...settingsFor(table), ...settings }, context)

  sinkContract({
    definition,
    replay: 'once',
    reusedOffsets: false,
    refused: { text: 'a\u0000b' },
    async target() {
      const table = `contract_${++tableCount}`
      return {
        port: server.port,
        settings: (port) => settingsFor(table, port),
        read: async () =>
          (await query(`SELECT payload::text FROM ${table}`)).map(({ payload }) =>
            parseJson(payload),
          ),
      }
    },
  })

  test('a batch_size of 20000 lands every row', async () => {
    const sink = await open('large', { batch_size: 20_000 })
    expect(await sink.write(batchOf(rows(20_000)))).toEqual([])
    expect(await query('SELECT count(DISTINCT pico_offset)::int FROM large')).toEqual([
      { count: 20_000 },
    ])
  })

  test('NUL bound for a text column rejects that record alone', async () => {
    const sink = await open('texts', { payload_format: 'text' })
    const rejected = await sink.write(batchOf(['NULL', 'a\0b', '{"x",\\}'], { schema: 'text' }))
    expect(rejected).toMatchObject([{ offset: 1n }])
    expect(await query('SELECT payload FROM texts ORDER BY id')).toEqual([
      { payload: 'NULL' },
      { payload: '{"x",\\}' },
    ])
  })

  test('stores bytes, tombstones and metadata in a table that a topic names', async () => {
    const sink = await open('t {topic}', { payload_format: 'bytea' })
    const bytes = new Uint8Array([0, 255, 92])
    const place = { topic: '/a"; --', partition: 3, from: 2n ** 53n + 1n }
    await sink.write(batchOf([bytes, null], { ...place, schema: 'raw', record: { key: bytes } }))
    expect(await query('SELECT * FROM "t /a""; --" ORDER BY id')).toMatchObject([
      {
        pico_topic: place.topic,
        pico_partition: 3,
        pico_offset: '9007199254740993',
        pico_timestamp: new Date(firstTimestamp + 740_993),
        pico_key: Buffer.from(bytes),
        payload: Buffer.from(bytes),
      },
      { payload: null },
    ])
  })

  test('a conflict on an index of your own rejects the row', async () => {
    const sink = await open('indexed')
    await query('CREATE UNIQUE INDEX ON indexed (payload)')
    expect(await sink.write(batchOf([1, 2, 1]))).toMatchObject([{ offset: 2n }])
  })

  test('warns of a table that cannot drop a replay', async () => {
    await open('model')
    await query('CREATE TABLE loose (LIKE model INCLUDING DEFAULTS)')
    const sink = await open('loose')
    expect(sink.logged).toEqual([expect.stringContaining('no unique index')])
    expect(await sink.write(batchOf([1]))).toEqual([])
  })

  test('warns of a server that confirms a commit before it is stored', async () => {
    const connection_string = `${settingsFor('').connection_string}?options=-csynchronous_commit%3Doff`
    expect((await open('hasty', { connection_string })).logged).toEqual([
      expect.stringContaining('synchronous_commit'),
    ])
  })

  test('a missing table, column or user and a long name are fatal, and a check creates nothing', async () => {
    await query('CREATE TABLE narrow (payload jsonb)')
    await open('absent', {}, { checkOnly: true })
    const connection_string = `postgres://nobody@127.0.0.1:${server.port}/postgres`
    await expect(open('absent', { auto_create_table: false })).rejects.toThrow(/does not exist/)
    await expect(open('narrow')).rejects.toThrow(FatalError)
    await expect(open('é'.repeat(32))).rejects.toThrow(/63 bytes/)
    await expect(open('any', { connection_string })).rejects.toThrow(FatalError)
  })
})
