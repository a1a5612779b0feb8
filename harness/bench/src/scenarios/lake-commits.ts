import assert from 'node:assert/strict'
import { setMaxListeners } from 'node:events'
import { connect, createServer } from 'node:net'
import delta from '@picomq/connector-delta-sink'
import iceberg from '@picomq/connector-iceberg-sink'
import { parseSettings, type SinkDefinition } from '@picomq/connector-sdk'
import {
  listenOnLoopback,
  s3Credentials,
  startMinio,
  startPython,
  startSeaweed,
} from '@picomq/harness-services'
import type { Figures, Scenario, Target, Trial } from '../scenario.js'

const rowsPerCommit = 20
const measures = ['ms', 'CPU ms', 'KiB'] as const

const tables = `
import pyarrow as pa
schema = pa.schema([("id", pa.int64()), ("customer", pa.string()), ("total", pa.float64())])
def summary(table): return [table.num_rows, len(table["id"].unique())]
`
const deltaTable = `${tables}
from deltalake import DeltaTable
def options(s3): return {"AWS_ENDPOINT_URL": s3, "AWS_ALLOW_HTTP": "true"}
def create(uri, s3): DeltaTable.create(uri, schema, storage_options=options(s3))
def read(uri, s3): return summary(DeltaTable(uri, storage_options=options(s3)).to_pyarrow_table())
`
const icebergTable = `${tables}
from pyiceberg.catalog.rest import RestCatalog
def catalog(uri, prefix, s3):
    return RestCatalog("bench", uri=uri, prefix=prefix, **{"s3.endpoint": s3, "s3.region": "us-east-1"})
def create(*at):
    catalog(*at).create_namespace("shop")
    catalog(*at).create_table("shop.orders", schema)
def read(*at): return summary(catalog(*at).load_table("shop.orders").scan().to_arrow())
`

/** Counts the bytes that pass, both ways, to the servers that `before` is given. */
function metering(trial: Trial) {
  let bytes = 0
  return {
    bytes: (): number => bytes,
    async before(url: string): Promise<string> {
      const relay = createServer({ noDelay: true }, (client) => {
        const server = connect({
          port: Number(new URL(url).port),
          host: '127.0.0.1',
          noDelay: true,
        })
        for (const [from, to] of [
          [client, server],
          [server, client],
        ] as const) {
          from.on('error', () => to.destroy()).pipe(to)
          from.on('data', (part) => {
            bytes += part.length
          })
        }
      })
      trial.use({ stop: () => relay.close() })
      return `http://127.0.0.1:${await listenOnLoopback(relay)}`
    },
  }
}

async function commitAll(
  trial: Trial,
  definition: SinkDefinition,
  target: { settings: object; bytes(): number; read(): Promise<number[]> },
): Promise<Figures> {
  const { signal } = new AbortController()
  setMaxListeners(0, signal)
  const log = { debug() {}, info() {}, warn: assert.fail, error: assert.fail }
  const context = {
    key: 'bench',
    log,
    signal,
    state: undefined,
    checkOnly: false,
  }
  const sink = await definition.open(parseSettings(definition.settings, target.settings), context)
  trial.use({ stop: () => sink.close() })
  const tenth = Math.round(trial.scaled(1000, 10))
  const spent = (): number[] => {
    const { user, system } = process.cpuUsage()
    return [performance.now(), (user + system) / 1000, target.bytes() / 1024]
  }
  const marks: number[][] = []
  // Commit 0 is not measured: it waits for the store to make its first volume.
  for (let commit = 0; commit <= 10 * tenth; commit++) {
    const records = Array.from({ length: rowsPerCommit }, (_, at) => {
      const id = commit * rowsPerCommit + at
      const payload = { id, customer: `user-${id % 1000}`, total: id / 4 }
      return { offset: BigInt(id), timestamp: Date.now(), key: null, headers: [], payload }
    })
    const place = { topic: 'orders', topicId: '0'.repeat(32), partition: 0 }
    assert.deepEqual(await sink.write({ id: `${commit}`, ...place, schema: 'json', records }), [])
    if (commit % tenth === 0) marks.push(spent())
  }
  const count = (10 * tenth + 1) * rowsPerCommit
  assert.deepEqual(await target.read(), [count, count])
  const mean = (part: number, at: number): number =>
    (Number(marks[part + 1]?.[at]) - Number(marks[part]?.[at])) / tenth
  return Object.fromEntries(
    measures.flatMap((unit, at) => [
      [`first, ${unit}`, mean(0, at)],
      [`last, ${unit}`, mean(9, at)],
    ]),
  )
}

async function onDelta(trial: Trial): Promise<Figures> {
  const python = trial.use(startPython('deltalake', deltaTable))
  const minio = trial.use(await startMinio())
  const at = [`s3://${await minio.createBucket()}/orders`, minio.endpoint]
  await python.call('create', ...at)
  const { bytes, before } = metering(trial)
  const settings = {
    table_uri: at[0],
    aws_s3_region: 'us-east-1',
    aws_s3_endpoint_url: await before(minio.endpoint),
    aws_s3_allow_http: true,
    aws_s3_access_key: s3Credentials.accessKeyId,
    aws_s3_secret_key: s3Credentials.secretAccessKey,
  }
  return commitAll(trial, delta, { settings, bytes, read: () => python.call('read', ...at) })
}

async function onIceberg(trial: Trial): Promise<Figures> {
  const python = trial.use(startPython('pyiceberg', icebergTable))
  const { catalogUrl, bucket, s3Url } = trial.use(await startSeaweed())
  const at = [catalogUrl, bucket, s3Url]
  await python.call('create', ...at)
  const { bytes, before } = metering(trial)
  const settings = {
    tables: ['shop.orders'],
    catalog_type: 'rest',
    uri: await before(catalogUrl),
    warehouse: bucket,
    prefix: bucket,
    store_class: 's3',
    store_url: await before(s3Url),
    store_region: 'us-east-1',
    store_access_key_id: s3Credentials.accessKeyId,
    store_secret_access_key: s3Credentials.secretAccessKey,
  }
  return commitAll(trial, iceberg, { settings, bytes, read: () => python.call('read', ...at) })
}

const subjects = { Delta: onDelta, Iceberg: onIceberg }

export default {
  title: 'Commits to Delta and Iceberg',
  method: `Each sink makes 10,000 commits of ${rowsPerCommit} rows, one after another: Delta on MinIO, and
    Iceberg on SeaweedFS's REST catalog. The figures are the means of a commit in the first and the last
    tenth, with checkpoints and merges. CPU time is the sink's, and bytes are all that it sends and
    receives. Then \`deltalake\` and PyIceberg must read every row once.`,
  runs: 1,
  subjects,
  targets: Object.keys(subjects).flatMap((subject) =>
    measures.map(
      (unit): Target => ({
        label: `${subject}: ${unit} at the end, over the start`,
        value: (median) => median(subject, `last, ${unit}`) / median(subject, `first, ${unit}`),
        atMost: 2,
      }),
    ),
  ),
} satisfies Scenario
