import { FatalError, parseJson, shapeHeader } from '@picomq/connector-sdk'
import {
  batchOf,
  firstTimestamp,
  openConnector,
  rows,
  sinkContract,
} from '@picomq/harness-connector-contract'
import { missing, type Postgres, startPgBouncer, startPostgres } from '@picomq/harness-services'
import postgres from 'postgres'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import definition from '../src/index.js'

describe.skipIf(missing('postgres'))('the Postgres sink', () => {
  let server: Postgres
  let pool: postgres.Sql
  let tableCount = 0
  beforeAll(async () => {
    server = await startPostgres({ settings: { synchronous_commit: 'off' } })
    pool = postgres(server.url, { onnotice() {} })
  })
  afterAll(async () => {
    await pool.end()
    await server.stop()
  })

  const query = async (text) => [...(await pool.unsafe(text))]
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
    const headers = [
      { name: 'h', value: Buffer.from('é') },
      { name: 'b', value: bytes },
    ]
    const place = { topic: '/a"; --', partition: 3, from: 2n ** 53n + 1n }
    await sink.write(
      batchOf([bytes, null], { ...place, schema: 'raw', record: { key: bytes, headers } }),
    )
    expect(await query('SELECT * FROM "t /a""; --" ORDER BY id')).toMatchObject([
      {
        pico_topic: place.topic,
        pico_partition: 3,
        pico_offset: '9007199254740993',
        pico_timestamp: new Date(firstTimestamp + 740_993),
        pico_headers: { h: 'é', b: 'AP9c' },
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

  test.skipIf(missing('pgbouncer')).each(['directly', 'pooled'])(
    'commits durably where the server would not, %s',
    async (way) => {
      const pooler =
        way === 'pooled' ? await startPgBouncer(server, { mode: 'transaction' }) : undefined
      onTestFinished(() => pooler?.stop())
      const sink = await open(way, settingsFor(way, pooler?.port))
      await query(`ALTER TABLE ${way} ADD mode text DEFAULT current_setting('synchronous_commit')`)
      await sink.write(batchOf([1]))
      expect(await query(`SELECT mode FROM ${way}`)).toEqual([{ mode: 'on' }])
    },
  )

  test.each([
    ['sales.orders', 'sales.orders'],
    ['sales.{topic}', 'sales."orders.eu"'],
    ['{topic}', 'public."orders.eu"'],
    ['"a.b"', 'public."a.b"'],
    ['"Sales ""EU"""."x.y"', '"Sales ""EU"""."x.y"'],
  ])('%s names the table %s', async (template, table) => {
    await (await open(template)).write(batchOf([1]))
    expect(await query(`SELECT payload FROM ${table}`)).toEqual([{ payload: 1 }])
  })

  test.each([
    ['old.table', 'id bigserial PRIMARY KEY, UNIQUE (pico_topic, pico_partition, pico_offset)'],
    ['old_keyed', 'PRIMARY KEY (pico_offset, pico_partition, pico_topic)'],
  ])('migrates %s of release 0.1.0 once, with no loss and no repeat', async (table, key) => {
    await query(`CREATE TABLE "${table}" (pico_topic text, pico_partition integer, pico_offset bigint,
      pico_timestamp timestamptz, pico_key bytea, payload jsonb, ${key});
      INSERT INTO "${table}" VALUES ('orders.eu', 0, 0, '${new Date(firstTimestamp).toJSON()}', NULL, '0')`)
    const migrations = (sink) => sink.logged.filter((line) => line.includes('pico_topic_id'))
    expect(migrations(await open(table, {}, { checkOnly: true }))).toEqual([])
    expect(migrations(await open(table))).toHaveLength(1)
    const sink = await open(table)
    expect(migrations(sink)).toEqual([])
    const recreated = { topicId: 'f'.repeat(32), record: { timestamp: firstTimestamp + 5 } }
    for (const batch of [batchOf([0, 1]), batchOf([0, 1]), batchOf([2, 3], recreated)])
      await sink.write(batch)
    const stored = await query(`SELECT payload FROM "${table}" ORDER BY payload`)
    expect(stored.map(({ payload }) => payload)).toEqual([0, 1, 2, 3])
  })

  describe('as a mirror', () => {
    const changes = (columns, payloads, from = 0) =>
      batchOf(
        payloads.map(([operation_type, data, more]) => ({
          table_name: 't',
          operation_type,
          data,
          ...more,
        })),
        {
          from,
          record: { headers: [shapeHeader({ key: ['id'], columns: Object.entries(columns) })] },
        },
      )
    const mirror = (table, more) => open(table, { write_mode: 'mirror', ...more })

    test('applies the last word on each row, and a replay changes nothing', async () => {
      const columns = { id: 'integer', n: 'integer', big: 'text', odd: 'no such; type' }
      await query('CREATE TABLE kept (id int PRIMARY KEY, n int, big text NOT NULL)')
      const sink = await mirror('kept')
      await sink.write(
        changes(
          columns,
          [1, 2, 3].map((id) => ['INSERT', { id, n: 0, big: 'x' }]),
        ),
      )
      const partial = { unchanged_columns: ['big'] }
      const batch = changes(columns, [
        ['UPDATE', { id: 1, n: 1 }, partial],
        ['DELETE', { id: 2 }],
        ['UPDATE', { id: 3, n: 1, big: 'y' }],
        ['UPDATE', { id: 3, n: 2 }, partial],
      ])
      for (const _ of [1, 2]) await sink.write(batch)
      expect(await query('SELECT * FROM kept ORDER BY id')).toEqual([
        { id: 1, n: 1, big: 'x', odd: null },
        { id: 3, n: 2, big: 'y', odd: null },
      ])
    })

    test('stops at what it cannot follow', async () => {
      const columns = { id: 'integer', s: 'character varying(2)' }
      const sink = await mirror('strict')
      const write = (shape, data, more) => sink.write(changes(shape, [['INSERT', data, more]]))
      await write(columns, { id: 1, s: 'ok' })
      await expect(write(columns, { id: 2, s: 'long' })).rejects.toThrow(FatalError)
      await expect(write({ ...columns, id: 'bigint' }, { id: 2 })).rejects.toThrow('alter its type')
      await expect(write(columns, { s: 'a' })).rejects.toThrow('no primary key')
      await expect(write(columns, { id: 2 }, { table_name: 'u' })).rejects.toThrow('would mix')
      await expect(sink.write(batchOf([{ id: 1 }]))).rejects.toThrow('is not a change')
      const fixed = await mirror('strict', { auto_create_table: false })
      await expect(
        fixed.write(changes({ ...columns, n: 'date' }, [['INSERT', { id: 1 }]])),
      ).rejects.toThrow('ADD COLUMN')
    })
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
