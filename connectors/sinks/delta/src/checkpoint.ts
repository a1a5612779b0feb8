// A classic checkpoint: a Parquet file with a row for each action.
import { type ColumnType, type Field, matchRow, parquetFile } from '@picomq/connector-columns'
import type { Json } from '@picomq/connector-sdk'
import type { Action } from './state.js'

const fieldsOf = (types: Record<string, ColumnType>): Field[] =>
  Object.entries(types).map(([name, type]) => ({ name, type, required: false }))
const struct = (types: Record<string, ColumnType>): ColumnType => ({
  kind: 'struct',
  fields: fieldsOf(types),
})

const text: ColumnType = { kind: 'string' }
const flag: ColumnType = { kind: 'boolean' }
const int: ColumnType = { kind: 'integer', bits: 32 }
const long: ColumnType = { kind: 'integer', bits: 64 }
const list: ColumnType = { kind: 'list', element: { name: 'element', type: text, required: false } }
const map: ColumnType = {
  kind: 'map',
  key: { name: 'key', type: text, required: true },
  value: { name: 'value', type: text, required: false },
}

const file = {
  path: text,
  dataChange: flag,
  deletionVector: struct({
    storageType: text,
    pathOrInlineDv: text,
    offset: int,
    sizeInBytes: int,
    cardinality: long,
  }),
}

const columns = fieldsOf({
  txn: struct({ appId: text, version: long, lastUpdated: long }),
  add: struct({
    ...file,
    partitionValues: map,
    size: long,
    tags: map,
    modificationTime: long,
    stats: text,
  }),
  // A removal needs no partition values, and delta-rs cannot rewrite one that has a null among them.
  remove: struct({ ...file, deletionTimestamp: long }),
  metaData: struct({
    id: text,
    name: text,
    description: text,
    format: struct({ provider: text, options: map }),
    schemaString: text,
    partitionColumns: list,
    configuration: map,
    createdTime: long,
  }),
  protocol: struct({
    minReaderVersion: int,
    minWriterVersion: int,
    readerFeatures: list,
    writerFeatures: list,
  }),
  domainMetadata: struct({ domain: text, configuration: text, removed: flag }),
})

export function checkpointOf(actions: readonly Action[]): Promise<Buffer> {
  const rows = actions.map((action) =>
    matchRow(columns, action as Json, { unknown_fields: 'ignore' }),
  )
  return parquetFile(columns, rows)
}

export async function readCheckpoint(bytes: Buffer): Promise<Action[]> {
  const { parquetReadObjects } = await import('hyparquet')
  const { compressors } = await import('hyparquet-compressors')
  return parquetReadObjects({ file: new Uint8Array(bytes).buffer, compressors }) as Promise<
    Action[]
  >
}
