import { randomBytes, randomUUID } from 'node:crypto'
import type { Store } from '@picomq/connector-lake'
import { FatalError, type JsonObject } from '@picomq/connector-sdk'
import {
  type DataFile,
  existingEntries,
  type ListEntry,
  type ManifestEntry,
  manifestListOf,
  manifestOf,
  readManifestList,
} from './manifests.js'
import { currentSnapshot, folderOf, layoutOf, type TableMetadata } from './metadata.js'

const mergeCountMin = 10
const mergeCountMax = 100
const mergedBytesMax = 1024 * 1024

async function read(store: Store, uri: string): Promise<Buffer> {
  const bytes = await store.get(uri)
  if (!bytes) throw new FatalError(`the table's file ${uri} is missing`)
  return bytes
}

function total(files: readonly DataFile[], name: 'record_count' | 'file_size_in_bytes'): bigint {
  return files.reduce((sum, file) => sum + file[name], 0n)
}

/**
 * Ten or more manifests with about as many files. Merging by tens rewrites an entry only once for
 * each digit of the table's file count. Other writers add partition summaries, and theirs are left.
 */
function dueForMerge(table: TableMetadata, list: readonly ListEntry[]): ListEntry[] {
  const tiers: ListEntry[][] = []
  for (const entry of list) {
    const own =
      !entry.content && !entry.partitions && entry.partition_spec_id === table['default-spec-id']
    if (!own || entry.manifest_length > mergedBytesMax) continue
    const digits = String((entry.added_files_count ?? 0) + (entry.existing_files_count ?? 0)).length
    if (!tiers[digits]?.push(entry)) tiers[digits] = [entry]
  }
  return tiers.find((tier) => tier?.length >= mergeCountMin)?.slice(0, mergeCountMax) ?? []
}

/** Uploads the manifests and the list of a snapshot that adds `files`, and gives the snapshot. */
export async function snapshotOf(
  store: Store,
  table: TableMetadata,
  { files, marks }: { files: readonly DataFile[]; marks: Record<string, string> },
): Promise<JsonObject> {
  const layout = layoutOf(table)
  const parent = currentSnapshot(table)
  const id = randomBytes(8).readBigUInt64BE() >> 1n
  const sequence = BigInt(String(table['last-sequence-number'] ?? 0)) + 1n

  async function upload(entries: ManifestEntry[], kind: 'added' | 'existing'): Promise<ListEntry> {
    const path = `${folderOf(table, 'metadata')}/${randomUUID()}-m0.avro`
    const manifest = manifestOf(layout, entries)
    await store.put(path, manifest)
    return {
      manifest_path: path,
      manifest_length: BigInt(manifest.length),
      partition_spec_id: table['default-spec-id'],
      sequence_number: sequence,
      min_sequence_number: entries.reduce(
        (min, { sequence_number: at }) => (at !== undefined && at < min ? at : min),
        sequence,
      ),
      added_snapshot_id: id,
      [`${kind}_files_count`]: entries.length,
      [`${kind}_rows_count`]: total(
        entries.map(({ data_file }) => data_file),
        'record_count',
      ),
    }
  }

  async function merged(list: ListEntry[]): Promise<ListEntry[]> {
    const due = await Promise.all(
      dueForMerge(table, list).map(async (listed) => ({
        listed,
        entries: existingEntries(layout, listed, await read(store, listed.manifest_path)),
      })),
    )
    const taken = new Set(due.flatMap(({ listed, entries }) => (entries ? [listed] : [])))
    if (taken.size < 2) return list
    const whole = await upload(
      due.flatMap(({ entries }) => entries ?? []),
      'existing',
    )
    return [whole, ...list.filter((listed) => !taken.has(listed))]
  }

  // The snapshot's id could be inherited, but then PyIceberg cannot delete from the table.
  const [added, earlier] = await Promise.all([
    upload(
      files.map((data_file) => ({ status: 1, snapshot_id: id, data_file })),
      'added',
    ),
    parent ? read(store, parent['manifest-list']).then(readManifestList).then(merged) : [],
  ])
  // Some stores of tables refuse a file that is not named as the reference writer names it.
  const path = `${folderOf(table, 'metadata')}/snap-${id}-1-${randomUUID()}.avro`
  const list = manifestListOf([added, ...earlier], {
    'snapshot-id': String(id),
    'parent-snapshot-id': String(parent?.['snapshot-id'] ?? null),
    'sequence-number': String(sequence),
  })
  await store.put(path, list)

  const summary: JsonObject = { operation: 'append', ...marks }
  const counts = {
    'data-files': files.length,
    records: total(files, 'record_count'),
    'files-size': total(files, 'file_size_in_bytes'),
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
