import { randomUUID } from 'node:crypto'
import { matchRow, parquetFile, type Row } from '@picomq/connector-columns'
import { storePartitions } from '@picomq/connector-lake'
import {
  encodeEach,
  type JsonObject,
  payloadJson,
  type Rejection,
  type Retrying,
  type SinkBatch,
  TransientError,
} from '@picomq/connector-sdk'
import type { DeltaLog } from './log.js'

/** Appends the records that are past the log's last `txn` for `appId`, as one version. */
export function append(
  log: DeltaLog,
  { appId, retry }: { appId: string; retry: Retrying },
  batch: SinkBatch,
): Promise<Rejection[]> {
  const addsFor = new Map<string, JsonObject[]>()
  return retry(async () => {
    const layout = await log.refresh()
    // Records that are stored already are matched too: their rejections may not have been kept.
    const { items, rejected } = encodeEach(batch.records, ({ payload }) => {
      const row = matchRow(layout.fields, payloadJson(payload, batch.schema), { jsonAsText: true })
      return { row, partition: layout.partitionOf(row) }
    })
    const stored = log.progressOf(appId)
    const fresh = items.filter(({ offset }) => offset > stored)
    if (fresh.length === 0) return rejected

    async function upload(partitionValues: JsonObject, rows: Row[]): Promise<JsonObject> {
      const path = `part-${randomUUID()}.snappy.parquet`
      const body = await parquetFile(layout.fileFields, rows)
      if (!(await log.create(path, body))) throw new TransientError(`${path} was refused`)
      const stats = JSON.stringify({ numRecords: rows.length })
      const file = { path, partitionValues, size: body.length, modificationTime: Date.now() }
      return { add: { ...file, dataChange: true, stats } }
    }

    const basis = `${stored} ${layout.id}`
    const adds = addsFor.get(basis) ?? (await storePartitions(fresh, upload))
    addsFor.set(basis, adds)
    const info = { operation: 'STREAMING UPDATE', isBlindAppend: true, engineInfo: 'PicoMQ' }
    await log.commit([
      { commitInfo: { timestamp: Date.now(), ...info } },
      // Without `lastUpdated`, no retention setting can expire it.
      { txn: { appId, version: fresh.at(-1)?.offset } },
      ...adds,
    ])
    return rejected
  })
}
