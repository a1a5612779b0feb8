import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { FatalError } from '@picomq/connector-sdk'
import {
  batchOf,
  expectExactOrRejected,
  openConnector,
  rows,
  sinkContract,
  typedColumns,
  typedPayloads,
  typedRowsRead,
  typedTablePython,
} from '@picomq/harness-connector-contract'
import {
  type Minio,
  missing,
  missingPython,
  type Python,
  startMinio,
  startPython,
  startS3Relay,
  tempFolder,
} from '@picomq/harness-services'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import definition from '../src/index.js'

const reader = `${typedTablePython}
from deltalake import DeltaTable
options = {}
def use(endpoint): options.update(AWS_ENDPOINT_URL=endpoint, AWS_ALLOW_HTTP="true")
def options_for(uri): return options if uri.startswith("s3") else None
def table(uri): return DeltaTable(uri, storage_options=options_for(uri))
def create(uri, by=None): DeltaTable.create(uri, schema, partition_by=by, storage_options=options_for(uri))
def read(uri): return printed(table(uri).to_pyarrow_table())
def checkpoint(uri): table(uri).create_checkpoint()
def empty(uri): table(uri).delete()
def delete(uri, where): table(uri).delete(where)
def bounds(uri): return shown(pa.table(table(uri).get_add_actions(flatten=True)).to_pylist())
def zstd(path):
    import pyarrow.parquet as pq
    pq.write_table(pq.read_table(path), path, compression="zstd")
def constrain(uri): table(uri).alter.add_constraint({"positive": "n > 0"})
`

describe.skipIf(missing('minio') || missingPython('deltalake'))('the Delta sink', () => {
  let python: Python
  let minio: Minio
  beforeAll(async () => {
    python = startPython('deltalake', reader)
    minio = await startMinio()
    await python.call('use', minio.endpoint)
  })
  afterAll(async () => {
    python.stop()
    await minio.stop()
  })

  const numbers = async (uri) => (await python.call('read', uri)).map(({ n }) => Number(n))
  const open = (table_uri, more) =>
    openConnector(definition, { table_uri, retry_delay: '1ms', max_retries: 20, ...more })
  const onS3 = (table_uri, endpoint) => ({
    table_uri,
    aws_s3_region: 'us-east-1',
    aws_s3_endpoint_url: endpoint,
    aws_s3_allow_http: true,
    retry_delay: '1ms',
  })
  async function created(uri = `file://${tempFolder('delta')}`, by = null) {
    await python.call('create', uri, by)
    return uri
  }

  sinkContract({
    definition,
    replay: 'once',
    tokens: true,
    refused: { n: 2 ** 31 },
    async target() {
      const uri = await created(`s3://${await minio.createBucket()}/t`)
      return {
        port: minio.port,
        settings: (port) => onS3(uri, `http://127.0.0.1:${port}`),
        read: () => python.call('read', uri),
      }
    },
  })

  test.for([{ by: [] }, { by: ['text', 'big', 'ok', 'at', 'day'] }])(
    'deltalake reads back every type once, partitioned by $by',
    async ({ by }) => {
      const uri = await created(undefined, by)
      expect(await (await open(uri)).write(batchOf(typedPayloads.slice(0, 3)))).toEqual([])
      expect(await (await open(uri)).write(batchOf(typedPayloads))).toEqual([])
      expect(await python.call('read', uri)).toEqual(typedRowsRead)
    },
  )

  test('partitions by a decimal, and rejects an empty partition value on a replay too', async () => {
    const uri = await created(undefined, ['price', 'text'])
    const batch = batchOf([
      { n: 0, text: '' },
      { n: 1, price: 0.05, text: { a: 1 } },
    ])
    const sink = await open(uri)
    expect(await sink.write(batch)).toMatchObject([{ offset: 0n }])
    expect(await sink.write(batch)).toMatchObject([{ offset: 0n }])
    expect(await python.call('read', uri)).toMatchObject([{ price: '0.05', text: '{"a":1}' }])
  })

  test('finds its place in a checkpoint when the versions before it are gone', async () => {
    const uri = await created()
    const [idle, busy] = [await open(uri), await open(uri)]
    await busy.write(batchOf(rows(2)))
    await busy.write(batchOf(rows(3)))
    await python.call('checkpoint', uri)
    const log = `${new URL(uri).pathname}/_delta_log`
    for (const name of readdirSync(log)) if (/[01]\.json$/.test(name)) rmSync(`${log}/${name}`)
    await idle.write(batchOf(rows(4)))
    expect(await numbers(uri)).toEqual([0, 1, 2, 3])
  })

  test.for([0, 1])(
    'starts over in a table that is made again, and has %i appends',
    async (count) => {
      const uri = await created()
      const sink = await open(uri)
      await sink.write(batchOf(rows(1)))
      rmSync(new URL(uri), { recursive: true })
      await created(uri, ['text'])
      if (count > 0) await (await open(uri)).write(batchOf([{ n: 0 }], { partition: 1 }))
      await sink.write(batchOf([{ n: 1, text: 'a' }], { from: 1 }))
      expect(await python.call('read', uri)).toMatchObject([
        ...Array(count).fill({}),
        { text: 'a' },
      ])
    },
  )

  test('writers that race lose nothing', async () => {
    const uri = await created()
    const sinks = await Promise.all(rows(4).map(() => open(uri)))
    await Promise.all(sinks.map((sink, n) => sink.write(batchOf([{ n }], { partition: n }))))
    expect(await numbers(uri)).toEqual([0, 1, 2, 3])
  })

  test('a commit whose answer is lost is not made again', async () => {
    const uri = await created(`s3://${await minio.createBucket()}/t`)
    const relay = await startS3Relay(minio.endpoint)
    onTestFinished(() => relay.stop())
    relay.fault = ({ method, path }) =>
      method === 'PUT' && path.includes('.json') ? 'lose-reply' : undefined
    await (await openConnector(definition, onS3(uri, relay.endpoint))).write(batchOf(rows(2)))
    expect(await numbers(uri)).toEqual([0, 1])
  })

  test('a missing table and a constraint are fatal', async () => {
    await expect(open(`file://${tempFolder()}`)).rejects.toThrow(FatalError)
    const uri = await created()
    await python.call('constrain', uri)
    await expect(open(uri)).rejects.toThrow(/delta.constraints.positive/)
  })

  test('stores each awkward value exactly, or rejects it', async () => {
    const uri = await created()
    const read = () => python.call('read', uri)
    await expectExactOrRejected({
      sink: await open(uri),
      columns: typedColumns,
      letterCase: true,
      read,
    })
  })

  test('rejects a payload with no field for any column, even if unknown fields are ignored', async () => {
    const sink = await open(await created(), { unknown_fields: 'ignore' })
    expect(
      await sink.write(
        batchOf([
          { table: 't', data: { n: 0 } },
          { N: 1, more: 1 },
        ]),
      ),
    ).toEqual([
      { offset: 0n, reason: expect.stringContaining('no field of the payload has a column') },
    ])
  })

  test('a table that is emptied takes every partition again, once', async () => {
    const uri = await created()
    const batches = [0, 1].map((partition) => batchOf(rows(2, 2 * partition), { partition }))
    const sink = await open(uri)
    for (const batch of batches) await sink.write(batch)
    await python.call('empty', uri)
    await sink.write(batches[0])
    await python.call('checkpoint', uri)
    const later = await open(uri)
    for (const batch of [...batches, ...batches]) await later.write(batch)
    expect(await numbers(uri)).toEqual([0, 1, 2, 3])
    expect(later.logged[0]).toMatch(/^Skipped 2 records/)
  })

  test('writes bounds and checkpoints that deltalake reads, and reads one in zstd', async () => {
    const uri = await created(undefined, ['ok'])
    const log = `${new URL(uri).pathname}/_delta_log`
    const sink = await open(uri)
    await sink.write(batchOf(typedPayloads.slice(0, 1)))
    expect(await python.call('bounds', uri)).toMatchObject([
      {
        'min.big': '9007199254740993',
        'max.price': '-0.05',
        'max.at': '2024-05-06 07:08:09.124000+00:00',
        'null_count.n': '0',
      },
    ])
    for (let n = 1; n < 22; n++) {
      await sink.write(batchOf([{ n }], { from: n }))
      if (n === 5) await python.call('delete', uri, 'n = 3')
    }
    const checkpoints = readdirSync(log).filter((name) => name.includes('.checkpoint.'))
    expect(checkpoints.map((name) => Number.parseInt(name, 10))).toEqual([10, 20])
    for (const name of readdirSync(log))
      if (Number.parseInt(name, 10) < 20) rmSync(`${log}/${name}`)
    const left = rows(22).flatMap(({ n }) => (n === 3 ? [] : [n]))
    expect(await numbers(uri)).toEqual(left)

    await python.call('zstd', `${log}/${checkpoints[1]}`)
    await (await open(uri)).write(batchOf(rows(23)))
    expect(await numbers(uri)).toEqual([...left, 22])

    // Its next checkpoint is made from one that deltalake wrote.
    await python.call('checkpoint', uri)
    const later = await open(uri)
    for (let n = 23; n < 33; n++) await later.write(batchOf([{ n, ok: true }], { from: n }))
    for (const name of readdirSync(log))
      if (Number.parseInt(name, 10) < 33) rmSync(`${log}/${name}`)
    expect(await numbers(uri)).toEqual([...left, ...rows(11, 22).map(({ n }) => n)])
  })

  test('partitions that come during a commit share the next one', async () => {
    const uri = await created()
    const sink = await open(uri)
    await Promise.all(rows(8).map((row, partition) => sink.write(batchOf([row], { partition }))))
    expect(readdirSync(`${new URL(uri).pathname}/_delta_log`)).toHaveLength(3)
    expect(await numbers(uri)).toHaveLength(8)
  })

  test('goes on from the progress of release 0.1.0, which has no time', async () => {
    const uri = await created()
    await (await open(uri)).write(batchOf(rows(2)))
    const commit = `${new URL(uri).pathname}/_delta_log/${'1'.padStart(20, '0')}.json`
    writeFileSync(commit, readFileSync(commit, 'utf8').replace(/.*\.time".*\n/, ''))
    await (await open(uri)).write(batchOf(rows(3)))
    expect(await numbers(uri)).toEqual([0, 1, 2])
  })
})
