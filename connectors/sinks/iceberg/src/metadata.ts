// A table's metadata, as far as an append needs it: https://iceberg.apache.org/spec/
import type { ColumnType, Field } from '@picomq/connector-columns'
import { type ExactNumber, FatalError } from '@picomq/connector-sdk'

type Long = number | ExactNumber
type StoredField = { id: number; name: string; required: boolean; type: StoredType }
type StoredType =
  | string
  | { type: 'struct'; fields: StoredField[] }
  | { type: 'list'; 'element-id': number; element: StoredType; 'element-required': boolean }
  | {
      type: 'map'
      'key-id': number
      key: StoredType
      'value-id': number
      value: StoredType
      'value-required': boolean
    }

export type Schema = { 'schema-id': number; fields: StoredField[] }
export type SpecField = { 'source-id': number; 'field-id': number; name: string; transform: string }
export type Spec = { 'spec-id': number; fields: SpecField[] }

export interface Snapshot {
  'snapshot-id': Long
  'parent-snapshot-id'?: Long | null
  'timestamp-ms': number
  'manifest-list': string
  summary?: Record<string, string>
}

type Ref = {
  type: 'tag' | 'branch'
  'snapshot-id': Long
  'min-snapshots-to-keep'?: number
  'max-snapshot-age-ms'?: Long
}

export interface TableMetadata {
  'format-version': number
  'table-uuid': string
  location: string
  'last-sequence-number'?: Long
  'last-updated-ms': number
  'current-schema-id': number
  schemas: Schema[]
  'default-spec-id': number
  'partition-specs': Spec[]
  properties?: Record<string, string>
  'current-snapshot-id'?: Long | null
  snapshots?: Snapshot[]
  refs?: Record<string, Ref>
}

const plainTypes: Record<string, ColumnType> = {
  int: { kind: 'integer', bits: 32 },
  long: { kind: 'integer', bits: 64 },
  timestamp: { kind: 'timestamp', utc: false },
  timestamptz: { kind: 'timestamp', utc: true },
  ...Object.fromEntries(
    (['boolean', 'float', 'double', 'string', 'binary', 'uuid', 'date', 'time'] as const).map(
      (kind) => [kind, { kind }],
    ),
  ),
}

function typeOf(type: StoredType): ColumnType {
  if (typeof type === 'string') {
    const [first = 0, scale = 0] = type.match(/\d+/g)?.map(Number) ?? []
    if (type.startsWith('decimal')) return { kind: 'decimal', precision: first, scale }
    if (type.startsWith('fixed')) return { kind: 'fixed', length: first }
    const plain = plainTypes[type]
    if (!plain) throw new FatalError(`the column type ${type} is not supported`)
    return plain
  }
  if (type.type === 'struct') return { kind: 'struct', fields: type.fields.map(fieldOf) }
  if (type.type === 'list') {
    const { 'element-id': id, 'element-required': required } = type
    return { kind: 'list', element: fieldOf({ id, name: 'element', required, type: type.element }) }
  }
  const { 'value-id': id, 'value-required': required } = type
  return {
    kind: 'map',
    key: fieldOf({ id: type['key-id'], name: 'key', required: true, type: type.key }),
    value: fieldOf({ id, name: 'value', required, type: type.value }),
  }
}

function fieldOf({ id, name, required, type }: StoredField): Field {
  return { id, name, required, type: typeOf(type) }
}

export interface Layout {
  readonly schema: Schema
  readonly spec: Spec
  readonly fields: Field[]
}

export function layoutOf(table: TableMetadata): Layout {
  const version = table['format-version']
  if (version !== 2) {
    throw new FatalError(`${table.location} has format version ${version}; only 2 is supported`)
  }
  const schema = table.schemas.find((each) => each['schema-id'] === table['current-schema-id'])
  const spec = table['partition-specs'].find((each) => each['spec-id'] === table['default-spec-id'])
  if (!schema || !spec) throw new FatalError(`${table.location} lacks its schema or partition spec`)
  return {
    schema,
    spec: { ...spec, fields: spec.fields ?? [] },
    fields: schema.fields.map(fieldOf),
  }
}

export function currentSnapshot(table: TableMetadata): Snapshot | undefined {
  const id = String(table['current-snapshot-id'] ?? -1)
  const snapshot = table.snapshots?.find((each) => String(each['snapshot-id']) === id)
  if (!snapshot && id !== '-1') throw new FatalError(`${table.location} lacks its snapshot ${id}`)
  return snapshot
}

export function folderOf(table: TableMetadata, kind: 'data' | 'metadata'): string {
  const trim = (path: string): string => path.replace(/\/+$/, '')
  return trim(table.properties?.[`write.${kind}.path`] ?? `${trim(table.location)}/${kind}`)
}
