import {
  type Cell,
  type ColumnType,
  decimalBytes,
  type Field,
  floorDivide,
  type Row,
} from '@picomq/connector-columns'
import { FatalError } from '@picomq/connector-sdk'
import murmurhash from 'murmurhash'
import type { Layout, SpecField } from './metadata.js'

/** A field of a manifest's `partition` record. */
export interface PartitionField {
  readonly id: number
  readonly name: string
  readonly avroType: string | object
  of(row: Row): Cell
}

const hourMicros = 3_600_000_000n
const int: ColumnType = { kind: 'integer', bits: 32 }

function twosComplement(value: bigint, length: number): Buffer {
  const digits = BigInt.asUintN(length * 8, value).toString(16)
  return Buffer.from(digits.padStart(length * 2, '0'), 'hex')
}

function hashedBytes(type: ColumnType, cell: Cell): Uint8Array {
  if (cell instanceof Uint8Array) return cell
  if (typeof cell === 'string') return Buffer.from(cell)
  const value = BigInt(cell as number | bigint)
  if (type.kind !== 'decimal') return twosComplement(value, 8).reverse()
  const magnitude = value < 0n ? ~value : value
  return twosComplement(value, (magnitude.toString(2).length >> 3) + 1)
}

/** A value as a manifest holds it in a bound. */
export function boundBytes(type: ColumnType, cell: Cell): Buffer {
  if (type.kind === 'float') return Buffer.from(Float32Array.of(cell as number).buffer)
  if (type.kind === 'double') return Buffer.from(Float64Array.of(cell as number).buffer)
  return Buffer.from(hashedBytes(type, cell)).subarray(0, typeof cell === 'number' ? 4 : undefined)
}

function truncate(cell: Cell, width: number): Cell {
  if (cell instanceof Uint8Array) return cell.subarray(0, width)
  if (typeof cell === 'string') return [...cell.slice(0, 2 * width)].slice(0, width).join('')
  if (typeof cell === 'number') return (Math.floor(cell / width) * width) | 0
  return BigInt.asIntN(128, floorDivide(cell as bigint, BigInt(width)) * BigInt(width))
}

function transformOf(transform: string, type: ColumnType): [ColumnType, (cell: Cell) => Cell] {
  const width = Number(/\d+/.exec(transform)?.[0])
  const days = (cell: Cell): number =>
    typeof cell === 'bigint' ? Number(floorDivide(cell, 24n * hourMicros)) : (cell as number)
  const months = (cell: Cell): number => {
    const date = new Date(days(cell) * 86_400_000)
    return (date.getUTCFullYear() - 1970) * 12 + date.getUTCMonth()
  }
  switch (transform.replace(/\[.*/, '')) {
    case 'identity':
      return [type, (cell) => cell]
    case 'void':
      return [type, () => null]
    case 'bucket':
      return [int, (cell) => (murmurhash.v3(hashedBytes(type, cell), 0) & 0x7fff_ffff) % width]
    case 'truncate':
      return [type, (cell) => truncate(cell, width)]
    case 'year':
      return [int, (cell) => Math.floor(months(cell) / 12)]
    case 'month':
      return [int, months]
    case 'day':
      return [{ kind: 'date' }, days]
    case 'hour':
      return [int, (cell) => Number(floorDivide(cell as bigint, hourMicros))]
    default:
      throw new FatalError(`the partition transform ${transform} is not supported`)
  }
}

function avroTypeOf(type: ColumnType, name: string): string | object {
  switch (type.kind) {
    case 'integer':
      return type.bits === 64 ? 'long' : 'int'
    case 'binary':
      return 'bytes'
    case 'date':
      return { type: 'int', logicalType: 'date' }
    case 'time':
      return { type: 'long', logicalType: 'time-micros' }
    case 'timestamp':
      return { type: 'long', logicalType: 'timestamp-micros', 'adjust-to-utc': type.utc }
    case 'uuid':
      return { type: 'fixed', name, size: 16, logicalType: 'uuid' }
    case 'fixed':
      return { type: 'fixed', name, size: type.length }
    case 'decimal': {
      const { precision, scale } = type
      const size = decimalBytes(precision)
      return { type: 'fixed', name, size, logicalType: 'decimal', precision, scale }
    }
    default:
      return type.kind
  }
}

/** The fields from the top of the schema down to the one with this id. */
function pathTo(fields: readonly Field[], id: number): Field[] {
  for (const field of fields) {
    if (field.id === id) return [field]
    const below = field.type.kind === 'struct' ? pathTo(field.type.fields, id) : []
    if (below.length > 0) return [field, ...below]
  }
  return []
}

/** Avro takes fewer names than Iceberg, whose readers go by the field's id. */
function avroName(name: string): string {
  const code = (char: string): string => `_x${char.codePointAt(0)?.toString(16).toUpperCase()}`
  return name.replace(/\W/gu, code).replace(/^(?=\d)/, '_')
}

function partitionField(fields: readonly Field[], field: SpecField): PartitionField {
  const path = pathTo(fields, field['source-id'])
  const source = path.at(-1)
  if (!source) throw new FatalError(`the partition field ${field.name} has no source column`)
  const [type, apply] = transformOf(field.transform, source.type)
  return {
    id: field['field-id'],
    name: avroName(field.name),
    avroType: avroTypeOf(type, `fixed_${field['field-id']}`),
    of(row) {
      const cell = path.reduce<Cell>((at, { name }) => (at as Row | null)?.[name] ?? null, row)
      const value = cell === null ? null : apply(cell)
      if (type.kind !== 'decimal' || value === null) return value
      return twosComplement(value as bigint, decimalBytes(type.precision))
    },
  }
}

export function partitionFields({ fields, spec }: Layout): PartitionField[] {
  return spec.fields.map((field) => partitionField(fields, field))
}
