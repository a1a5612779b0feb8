import { ListObjectsV2Command, S3Client } from '@aws-sdk/client-s3'
import { FatalError, parseJson, s3ClientOptions } from '@picomq/connector-sdk'
import {
  batchOf,
  expectExactOrRejected,
  expectKeptApart,
  firstTimestamp,
  openConnector,
  rows,
  sinkContract,
  topicId,
} from '@picomq/harness-connector-contract'
import { missing, missingPython } from '@picomq/harness-services'
import { parsePostgresUrl, Session } from '@picomq/postgres'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import definition from '../src/index.js'
import { realRedshift, startRedshift } from './server.js'

const real = realRedshift()

describe.skipIf(!real && (missing('postgres') || missing('minio') || missingPython('deltalake')))(
  'the Redshift sink',
  () => {
    let server: Awaited<ReturnType<typeof startRedshift>>
    let session: Session
    let count = 0
    beforeAll(async () => {
      server = real ?? (await startRedshift())
      session = new Session(parsePostgresUrl(server.settings.connection_string), {
        foreign: true,
        silenceMs: 60_000,
      })
    })
    afterAll(async () => {
      await session.close()
      await server.stop()
    })

    const fresh = () => `t${Date.now()}_${++count}`
    const query = async (text) => [...(await session.with((sql) => sql.unsafe(text)))]
    const read = (table) => query(`SELECT * FROM ${table} ORDER BY pico_offset`)
    const settingsFor = (table, port = server.port) => ({
      ...server.settings,
      connection_string: server.settings.connection_string.replace(`:${server.port}/`, `:${port}/`),
      target_table: table,
      s3_prefix: `${table}/`,
      payload_format: 'json',
      batch_size: 10,
      retry_delay: '1ms',
    })
    const open = (table, more) => openConnector(definition, { ...settingsFor(table), ...more })

    sinkContract({
      definition,
      replay: 'once',
      refused: { text: 'é'.repeat(33_000) },
      async target() {
        const table = fresh()
        return {
          port: server.port,
          // The driver keeps trying a peer that hangs up, until its time to connect is over.
          settings(port) {
            const given = settingsFor(table, port)
            return {
              ...given,
              connection_string: `${given.connection_string}?connect_timeout=5`,
              max_retries: 0,
            }
          },
          read: async () => (await read(table)).map(({ payload }) => parseJson(payload)),
        }
      },
    })

    test.skipIf(real)('stores bytes and metadata, and moves the file to the archive', async () => {
      const table = fresh()
      const sink = await open(table, { payload_format: 'varbyte', archive: true })
      await sink.write(
        batchOf([Buffer.of(0, 255), null], {
          schema: 'raw',
          partition: 3,
          record: { key: Buffer.of(0) },
        }),
      )
      expect(await read(table)).toMatchObject([
        {
          id: `${topicId}:3:0:${firstTimestamp}`,
          pico_partition: '3',
          pico_offset: '0',
          pico_key: 'AA==',
          payload: Buffer.of(0, 255),
        },
        { payload: null },
      ])
      const s3 = new S3Client(
        s3ClientOptions({ region: 'us-east-1', endpoint: server.settings.s3_endpoint }),
      )
      const { Contents } = await s3.send(
        new ListObjectsV2Command({ Bucket: server.settings.s3_bucket, Prefix: table }),
      )
      s3.destroy()
      expect(Contents.map(({ Key }) => Key)).toEqual([
        `${table}/archive/messages/test-${topicId}-3-0-1.parquet`,
      ])
    })

    test('loads that overlap at once add each id once', async () => {
      const table = fresh()
      const sink = await open(table)
      await Promise.all([3, 4, 5].map((end) => sink.write(batchOf(rows(end)))))
      expect(await read(table)).toHaveLength(5)
    })

    test('loads while a reader holds the table', async () => {
      const table = fresh()
      const sink = await open(table)
      await query(`BEGIN; SELECT * FROM ${table}`)
      expect(await sink.write(batchOf(rows(1)))).toEqual([])
      await query('COMMIT')
    })

    test('migrates a table of release 0.1.0, and orders its offsets as numbers', async () => {
      const table = fresh()
      await query(`CREATE TABLE ${table} (id VARCHAR(1100), pico_topic VARCHAR(1024), pico_partition BIGINT,
        pico_offset VARCHAR(20), pico_timestamp VARCHAR(20), pico_key VARCHAR(65535),
        payload VARCHAR(65535), created_at VARCHAR(32));
        INSERT INTO ${table} (id, pico_offset, pico_timestamp) VALUES ('orders.eu:0:9', '9', '1')`)
      await (await open(table)).write(batchOf(rows(1), { from: 9, record: { legacy: true } }))
      const record = { headers: [{ name: 'h', value: Buffer.from('v') }] }
      await (await open(table)).write(batchOf(rows(1), { from: 10, record }))
      expect(await read(table)).toMatchObject([
        { pico_offset: '9', pico_timestamp: '1' },
        { pico_offset: '10', pico_headers: '{"h":"v"}' },
      ])
    })

    test('stores each awkward value exactly, or rejects it', async () => {
      const table = fresh()
      const sink = await open(table, { batch_size: 1000 })
      const payloads = async () => (await read(table)).map(({ payload }) => parseJson(payload))
      await expectExactOrRejected({ sink, columns: { v: 'any' }, read: payloads }, 100)
    })

    test('topics that differ in letter case do not share a table', async () => {
      await expectKeptApart(await open(fresh(), { target_table: '{topic}' }), ['t.Ann', 't.ann'])
    })

    test('a table that differs, and a quote in the role, are fatal', async () => {
      const table = fresh()
      await open(table)
      await expect(open(table, { payload_format: 'varbyte' })).rejects.toThrow(
        /exactly the columns/,
      )
      await expect(open(table, { aws_iam_role: "a'b" })).rejects.toThrow(FatalError)
    })
  },
)
