// Manifests and manifest lists of format version 2.
import type { ColumnStats, Row } from '@picomq/connector-columns'
import { type RecordSchema, readAvro, writeAvro } from './avro-file.js'
import type { Layout } from './metadata.js'
import { boundBytes, partitionFields } from './partitioning.js'

export type DataFile = Record<string, unknown> & {
  record_count: bigint
  file_size_in_bytes: bigint
}

export type ManifestEntry = {
  /** 0 for a file of an earlier snapshot, 1 for a new one and 2 for a deleted one. */
  status: number
  snapshot_id?: bigint
  sequence_number?: bigint
  file_sequence_number?: bigint
  data_file: DataFile
}

export type ListEntry = Record<string, unknown> & {
  manifest_path: string
  manifest_length: bigint
  sequence_number: bigint
  added_snapshot_id: bigint
  added_files_count?: number
  existing_files_count?: number
}

type AvroField = RecordSchema['fields'][number]

const field = (id: number, name: string, type: unknown): AvroField => ({
  'field-id': id,
  name,
  type,
})
const optional = (id: number, name: string, type: unknown): AvroField & { default: null } => ({
  ...field(id, name, ['null', type]),
  default: null,
})
const record = (name: string, fields: AvroField[]): RecordSchema => ({
  type: 'record',
  name,
  fields,
})

/** A map from a column's id, which Avro holds as an array. */
function byColumn(id: number, name: string, keyId: number, type: string): AvroField {
  const pair = [field(keyId, 'key', 'int'), field(keyId + 1, 'value', type)]
  return optional(id, name, {
    type: 'array',
    logicalType: 'map',
    items: record(`k${keyId}_v${keyId + 1}`, pair),
  })
}

function dataFileFields(layout: Layout): AvroField[] {
  const tuple = partitionFields(layout).map(({ id, name, avroType }) =>
    optional(id, name, avroType),
  )
  return [
    field(134, 'content', 'int'),
    field(100, 'file_path', 'string'),
    field(101, 'file_format', 'string'),
    field(102, 'partition', record('r102', tuple)),
    field(103, 'record_count', 'long'),
    field(104, 'file_size_in_bytes', 'long'),
    byColumn(109, 'value_counts', 119, 'long'),
    byColumn(110, 'null_value_counts', 121, 'long'),
    byColumn(125, 'lower_bounds', 126, 'bytes'),
    byColumn(128, 'upper_bounds', 129, 'bytes'),
  ]
}

export function dataFileOf(
  file: { path: string; partition: Row; rows: number; bytes: number },
  stats: readonly ColumnStats[],
): DataFile {
  // Iceberg orders -0 before 0, which JavaScript takes for equal.
  const side = (at: 0 | 1, zero: number): object[] =>
    stats.flatMap(({ field: { id, type }, bounds }) =>
      bounds ? [{ key: id, value: boundBytes(type, bounds[at] === 0 ? zero : bounds[at]) }] : [],
    )
  return {
    content: 0,
    file_path: file.path,
    file_format: 'PARQUET',
    partition: file.partition,
    record_count: BigInt(file.rows),
    file_size_in_bytes: BigInt(file.bytes),
    value_counts: stats.map(({ field }) => ({ key: field.id, value: BigInt(file.rows) })),
    null_value_counts: stats.map(({ field, nulls }) => ({ key: field.id, value: BigInt(nulls) })),
    lower_bounds: side(0, -0),
    upper_bounds: side(1, 0),
  }
}

/**
 * A manifest's live files as entries of a later one, with the numbers that they inherited.
 * `undefined` if it holds anything that `manifestOf` would not write again.
 */
export function existingEntries(
  layout: Layout,
  listed: ListEntry,
  bytes: Buffer,
): ManifestEntry[] | undefined {
  const { schema, entries } = readAvro(bytes)
  const known = new Set(dataFileFields(layout).map((each) => JSON.stringify(each)))
  const dataFile = schema.fields.find((each) => each['field-id'] === 2)?.type as RecordSchema
  if (!dataFile.fields.every((each) => known.has(JSON.stringify(each)))) return undefined
  return (entries as ManifestEntry[])
    .filter(({ status }) => status !== 2)
    .map((entry) => ({
      status: 0,
      snapshot_id: entry.snapshot_id ?? listed.added_snapshot_id,
      sequence_number: entry.sequence_number ?? listed.sequence_number,
      file_sequence_number: entry.file_sequence_number ?? listed.sequence_number,
      data_file: entry.data_file,
    }))
}

export function manifestOf(layout: Layout, entries: readonly ManifestEntry[]): Buffer {
  const { schema, spec } = layout
  const entry = record('manifest_entry', [
    field(0, 'status', 'int'),
    optional(1, 'snapshot_id', 'long'),
    optional(3, 'sequence_number', 'long'),
    optional(4, 'file_sequence_number', 'long'),
    field(2, 'data_file', record('r2', dataFileFields(layout))),
  ])
  return writeAvro(entry, entries, {
    schema: JSON.stringify(schema),
    'schema-id': String(schema['schema-id']),
    'partition-spec': JSON.stringify(spec.fields),
    'partition-spec-id': String(spec['spec-id']),
    'format-version': '2',
    content: 'data',
  })
}

const summary = record('r508', [
  field(509, 'contains_null', 'boolean'),
  optional(518, 'contains_nan', 'boolean'),
  optional(510, 'lower_bound', 'bytes'),
  optional(511, 'upper_bound', 'bytes'),
])
const listEntry = record('manifest_file', [
  field(500, 'manifest_path', 'string'),
  field(501, 'manifest_length', 'long'),
  field(502, 'partition_spec_id', 'int'),
  field(517, 'content', 'int'),
  field(515, 'sequence_number', 'long'),
  field(516, 'min_sequence_number', 'long'),
  field(503, 'added_snapshot_id', 'long'),
  field(504, 'added_files_count', 'int'),
  field(505, 'existing_files_count', 'int'),
  field(506, 'deleted_files_count', 'int'),
  field(512, 'added_rows_count', 'long'),
  field(513, 'existing_rows_count', 'long'),
  field(514, 'deleted_rows_count', 'long'),
  optional(507, 'partitions', { type: 'array', items: summary, 'element-id': 508 }),
  optional(519, 'key_metadata', 'bytes'),
])

/** Writers differ in what they name these fields, but not in their ids. */
export function readManifestList(bytes: Buffer): ListEntry[] {
  const { schema, entries } = readAvro(bytes)
  const names = new Map(schema.fields.map((each) => [each['field-id'], each.name]))
  return entries.map((entry) =>
    Object.fromEntries(
      listEntry.fields.map(({ 'field-id': id, name }) => [name, entry[names.get(id) ?? name]]),
    ),
  ) as ListEntry[]
}

/** A number that an entry leaves out is zero, as in a list from format version 1. */
export function manifestListOf(entries: ListEntry[], metadata: Record<string, string>): Buffer {
  const zeroOf = (type: unknown): unknown => (type === 'int' ? 0 : type === 'long' ? 0n : null)
  const whole = entries.map((entry) =>
    Object.fromEntries(
      listEntry.fields.map(({ name, type }) => [name, entry[name] ?? zeroOf(type)]),
    ),
  )
  return writeAvro(listEntry, whole, { ...metadata, 'format-version': '2' })
}
