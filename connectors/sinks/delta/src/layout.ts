import {
  type Cell,
  type ColumnType,
  type Field,
  formatDays,
  formatDecimal,
  formatNanos,
  type Row,
} from '@picomq/connector-columns'
import { FatalError, RejectedError } from '@picomq/connector-sdk'

export interface Protocol {
  minWriterVersion: number
  writerFeatures?: string[] | null
}

export interface MetaData {
  id: string
  schemaString: string
  partitionColumns?: string[]
  configuration?: Record<string, string> | null
}

type StoredField = { name: string; type: StoredType; nullable: boolean; metadata?: object }
type StoredType =
  | string
  | { type: 'struct'; fields: StoredField[] }
  | { type: 'array'; elementType: StoredType; containsNull: boolean }
  | { type: 'map'; keyType: StoredType; valueType: StoredType; valueContainsNull: boolean }

export interface Layout {
  /** Equal for as long as files that were written for this layout still fit. */
  readonly id: string
  readonly fields: Field[]
  /** Those that go in the files. The log holds the values of the others. */
  readonly fileFields: Field[]
  partitionOf(row: Row): Record<string, string | null>
}

/** These ask nothing of an append, or only when a column or a property uses them. */
const harmlessFeatures = new Set(
  `appendOnly invariants checkConstraints changeDataFeed generatedColumns columnMapping
  identityColumns timestampNtz deletionVectors domainMetadata vacuumProtocolCheck`.split(/\s+/),
)
const columnRules = /^delta\.(invariants|generationExpression|identity\.)/

const plainTypes: Record<string, ColumnType> = {
  byte: { kind: 'integer', bits: 8 },
  short: { kind: 'integer', bits: 16 },
  integer: { kind: 'integer', bits: 32 },
  long: { kind: 'integer', bits: 64 },
  timestamp: { kind: 'timestamp', utc: true },
  timestamp_ntz: { kind: 'timestamp', utc: false },
  ...Object.fromEntries(
    (['boolean', 'float', 'double', 'string', 'binary', 'date'] as const).map((kind) => [
      kind,
      { kind },
    ]),
  ),
}

function unsupported(what: string): never {
  throw new FatalError(`the table uses ${what}, which this sink does not support`)
}

function typeOf(type: StoredType): ColumnType {
  if (typeof type === 'string') {
    const [, precision, scale] = /^decimal\((\d+), *(\d+)\)$/.exec(type) ?? []
    if (precision) return { kind: 'decimal', precision: Number(precision), scale: Number(scale) }
    return plainTypes[type] ?? unsupported(`the type ${type}`)
  }
  if (type.type === 'struct') return { kind: 'struct', fields: type.fields.map(fieldOf) }
  if (type.type === 'array') {
    const element = { name: 'element', type: type.elementType, nullable: type.containsNull }
    return { kind: 'list', element: fieldOf(element) }
  }
  return {
    kind: 'map',
    key: fieldOf({ name: 'key', type: type.keyType, nullable: false }),
    value: fieldOf({ name: 'value', type: type.valueType, nullable: type.valueContainsNull }),
  }
}

function fieldOf({ name, type, nullable, metadata }: StoredField): Field {
  const rule = Object.keys(metadata ?? {}).find((key) => columnRules.test(key))
  if (rule) unsupported(`${rule} on the column ${name}`)
  return { name, required: !nullable, type: typeOf(type) }
}

function partitionText({ name, type }: Field, cell: Cell): string | null {
  if (cell === null) return null
  if (cell === '') throw new RejectedError(`${name}: an empty partition value would read as null`)
  return cellText(type, cell)
}

export function cellText(type: ColumnType, cell: Cell): string {
  if (type.kind === 'date') return formatDays(cell as number)
  if (type.kind === 'timestamp') {
    const text = formatNanos((cell as bigint) * 1000n).slice(0, -4)
    return type.utc ? `${text}Z` : text.replace('T', ' ')
  }
  return type.kind === 'decimal' ? formatDecimal(cell as bigint, type.scale) : String(cell)
}

export function layoutOf(protocol: Protocol, metaData: MetaData): Layout {
  if (protocol.minWriterVersion > 7) unsupported(`writer version ${protocol.minWriterVersion}`)
  for (const feature of protocol.writerFeatures ?? []) {
    if (!harmlessFeatures.has(feature)) unsupported(`the writer feature ${feature}`)
  }
  for (const [key, value] of Object.entries(metaData.configuration ?? {})) {
    const mapped = key === 'delta.columnMapping.mode' && value !== 'none'
    if (mapped || key.startsWith('delta.constraints.')) unsupported(key)
  }
  const fields = (JSON.parse(metaData.schemaString).fields as StoredField[]).map(fieldOf)
  const partitioned = fields.filter(({ name }) => metaData.partitionColumns?.includes(name))
  if (partitioned.some(({ type }) => type.kind === 'binary')) unsupported('a binary partition')
  return {
    id: `${metaData.id}${metaData.schemaString}${metaData.partitionColumns}`,
    fields,
    fileFields: fields.filter((field) => !partitioned.includes(field)),
    partitionOf: (row) =>
      Object.fromEntries(
        partitioned.map((field) => [field.name, partitionText(field, row[field.name] ?? null)]),
      ),
  }
}
