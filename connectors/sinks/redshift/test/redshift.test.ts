import { ListObjectsV2Command, S3Client } from '@aws-sdk/client-s3'
import { FatalError, parseJson, s3ClientOptions } from '@picomq/connector-sdk'
import {
  batchOf,
  firstTimestamp,
  openConnector,
  rows,
  sinkContract,
  topicId,
} from '@picomq/harness-connector-contract'
import { missing, missingPython } from '@picomq/harness-services'
import pg from 'pg'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import definition from '../src/index.js'
import { realRedshift, startRedshift } from './server.js'

const real = realRedshift()

describe.skipIf(!real && (missing('postgres') || missing('minio') || missingPython('deltalake')))(
  'the Redshift sink',
  () => {
    let server: Awaited<ReturnType<typeof startRedshift>>
    let pool: pg.Pool
    let count = 0
    beforeAll(async () => {
      server = real ?? (await startRedshift())
      pool = new pg.Pool({ connectionString: server.settings.connection_string }).on(
        'error',
        () => {},
      )
    })
    afterAll(async () => {
      await pool.end()
      await server.stop()
    })

    const fresh = () => `t${Date.now()}_${++count}`
    const read = async (table) => (await pool.query(`SELECT * FROM ${table} ORDER BY id`)).rows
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
          settings: (port) => settingsFor(table, port),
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
