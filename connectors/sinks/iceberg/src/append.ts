import { randomBytes, randomUUID } from 'node:crypto'
import { matchRow, parquetFile, type Row } from '@picomq/connector-columns'
import { type PartitionedRow, type Store, storePartitions } from '@picomq/connector-lake'
import {
  type Encoded,
  encodeEach,
  FatalError,
  type JsonObject,
  payloadJson,
  type Rejection,
  type Retrying,
  type SinkBatch,
} from '@picomq/connector-sdk'
import type { Catalog } from './catalog.js'
import { type DataFile, manifestListOf, manifestOf, readManifestList } from './manifests.js'
import { currentSnapshot, layoutOf, type TableMetadata } from './metadata.js'
import { partitionFields } from './partitioning.js'

export interface Lake {
  readonly catalog: Catalog
  readonly store: Store
  readonly retry: Retrying
}

interface Staged {
  readonly manifestPath: string
  readonly manifestBytes: number
  readonly files: DataFile[]
}

function folderOf(table: TableMetadata, kind: 'data' | 'metadata'): string {
  const trim = (path: string): string => path.replace(/\/+$/, '')
  return trim(table.properties?.[`write.${kind}.path`] ?? `${trim(table.location)}/${kind}`)
}

async function stage(
  store: Store,
  table: TableMetadata,
  items: readonly Encoded<PartitionedRow<Row>>[],
): Promise<Staged> {
  const layout = layoutOf(table)
  const files = await storePartitions(items, async (partition, rows) => {
    const path = `${folderOf(table, 'data')}/${randomUUID()}.parquet`
    const body = await parquetFile(layout.fields, rows)
    await store.put(path, body)
    return { path, partition, rows: rows.length, bytes: body.length }
  })
  const manifestPath = `${folderOf(table, 'metadata')}/${randomUUID()}-m0.avro`
  const manifest = manifestOf(layout, partitionFields(layout), files)
  await store.put(manifestPath, manifest)
  return { manifestPath, manifestBytes: manifest.length, files }
}

/** Uploads the manifest list of a snapshot that adds the staged files, and gives the snapshot. */
async function snapshotOf(store: Store, table: TableMetadata, staged: Staged): Promise<JsonObject> {
  const parent = currentSnapshot(table)
  const id = randomBytes(8).readBigUInt64BE() >> 1n
  const sequence = BigInt(String(table['last-sequence-number'] ?? 0)) + 1n
  const sum = (name: 'rows' | 'bytes'): number =>
    staged.files.reduce((total, file) => total + file[name], 0)
  const added = {
    manifest_path: staged.manifestPath,
    manifest_length: BigInt(staged.manifestBytes),
    partition_spec_id: table['default-spec-id'],
    sequence_number: sequence,
    min_sequence_number: sequence,
    added_snapshot_id: id,
    added_files_count: staged.files.length,
    added_rows_count: BigInt(sum('rows')),
  }
  const parentList = parent && (await store.get(parent['manifest-list']))
  if (parent && !parentList) throw new FatalError(`${parent['manifest-list']} is missing`)
  const earlier = parentList ? readManifestList(parentList) : []
  // Some stores of tables refuse a file that is not named as the reference writer names it.
  const path = `${folderOf(table, 'metadata')}/snap-${id}-1-${randomUUID()}.avro`
  const list = manifestListOf([added, ...earlier], {
    'snapshot-id': String(id),
    'parent-snapshot-id': String(parent?.['snapshot-id'] ?? null),
    'sequence-number': String(sequence),
  })
  await store.put(path, list)

  const summary: JsonObject = { operation: 'append' }
  const counts = {
    'data-files': staged.files.length,
    records: sum('rows'),
    'files-size': sum('bytes'),
    'delete-files': 0,
    'position-deletes': 0,
    'equality-deletes': 0,
  }
  for (const [name, count] of Object.entries(counts)) {
    const before = parent ? parent.summary?.[`total-${name}`] : 0
    if (count > 0) summary[`added-${name}`] = String(count)
    if (before !== undefined) summary[`total-${name}`] = String(BigInt(before) + BigInt(count))
  }
  return {
    'snapshot-id': id,
    'parent-snapshot-id': parent?.['snapshot-id'],
    'sequence-number': sequence,
    'timestamp-ms': Math.max(Date.now(), table['last-updated-ms']),
    'manifest-list': path,
    'schema-id': table['current-schema-id'],
    summary,
  }
}

/**
 * Appends the records that are past the table's `progress` property. No file is ever deleted,
 * since a commit whose answer was lost may still come to refer to it.
 */
export function append(
  { catalog, store, retry }: Lake,
  { name, progress }: { name: string; progress: string },
  batch: SinkBatch,
): Promise<Rejection[]> {
  const stagedFor = new Map<string, Staged>()
  return retry(async () => {
    const table = await catalog.load(name)
    const layout = layoutOf(table)
    const partitioning = partitionFields(layout)
    // Records that are stored already are matched too: their rejections may not have been kept.
    const { items, rejected } = encodeEach(batch.records, ({ payload }) => {
      const row = matchRow(layout.fields, payloadJson(payload, batch.schema))
      return { row, partition: Object.fromEntries(partitioning.map((p) => [p.name, p.of(row)])) }
    })
    const stored = BigInt(table.properties?.[progress] ?? -1)
    const fresh = items.filter(({ offset }) => offset > stored)
    if (fresh.length === 0) return rejected

    const uuid = table['table-uuid']
    const basis = [uuid, table['current-schema-id'], table['default-spec-id'], stored].join()
    const staged = stagedFor.get(basis) ?? (await stage(store, table, fresh))
    stagedFor.set(basis, staged)
    const snapshot = await snapshotOf(store, table, staged)
    const parentId = snapshot['parent-snapshot-id'] ?? null
    const main = { ...table.refs?.main, type: 'branch', 'snapshot-id': snapshot['snapshot-id'] }
    await catalog.commit(name, {
      requirements: [
        { type: 'assert-table-uuid', uuid },
        { type: 'assert-ref-snapshot-id', ref: 'main', 'snapshot-id': parentId },
      ],
      updates: [
        { action: 'add-snapshot', snapshot },
        { action: 'set-snapshot-ref', 'ref-name': 'main', ...main },
        { action: 'set-properties', updates: { [progress]: String(fresh.at(-1)?.offset) } },
      ],
    })
    return rejected
  })
}
