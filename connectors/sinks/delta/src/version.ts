import { randomUUID } from 'node:crypto'
import { type Matching, matchRecord, parquetFile } from '@picomq/connector-columns'
import type { TableVersion } from '@picomq/connector-lake'
import { type JsonObject, type Log, messageOf, TransientError } from '@picomq/connector-sdk'
import type { DeltaLog } from './log.js'
import { statsText } from './stats.js'

/** The newest version of a table. Progress is kept in `txn` actions. */
export async function loadVersion(
  table: DeltaLog,
  matching: Matching,
  log: Log,
): Promise<TableVersion<JsonObject, JsonObject>> {
  const layout = await table.refresh()
  const rules = { ...matching, jsonAsText: true }
  return {
    layoutId: layout.id,
    encode(given) {
      const row = matchRecord(layout.fields, given, rules)
      return { row, partition: layout.partitionOf(row) }
    },
    progressOf: (name) => table.state.progressOf(name),
    async upload(partitionValues, rows) {
      const path = `part-${randomUUID()}.snappy.parquet`
      const body = await parquetFile(layout.fileFields, rows)
      if (!(await table.create(path, body))) throw new TransientError(`${path} was refused`)
      const file = { path, partitionValues, size: body.length, modificationTime: Date.now() }
      return { add: { ...file, dataChange: true, stats: statsText(layout.fileFields, rows) } }
    },
    async commit(adds, progress) {
      const info = { operation: 'STREAMING UPDATE', isBlindAppend: true, engineInfo: 'PicoMQ' }
      const voided = [...table.state.voidProgress].map((name): [string, bigint] => [name, -1n])
      await table.commit([
        { commitInfo: { timestamp: Date.now(), ...info } },
        // Without `lastUpdated`, no retention setting can expire them.
        ...[...new Map([...voided, ...progress])].map(([appId, version]) => ({
          txn: { appId, version },
        })),
        ...adds,
      ])
      await table
        .checkpointIfDue()
        .catch((error) =>
          log.error(`Cannot write a checkpoint of ${table.uri}: ${messageOf(error)}`),
        )
    },
  }
}
