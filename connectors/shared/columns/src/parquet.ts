import { gzipSync } from 'node:zlib'
import { type ColumnType, decimalBytes, type Field, type Row } from './types.js'

type Writer = typeof import('hyparquet-writer')
type Element = NonNullable<Parameters<Writer['parquetWriteBuffer']>[0]['schema']>[number]
type Leaf = Exclude<ColumnType, { kind: 'struct' | 'list' | 'map' }>

function leafOf(type: Leaf): Omit<Element, 'name'> {
  switch (type.kind) {
    case 'boolean':
      return { type: 'BOOLEAN' }
    case 'integer':
      if (type.bits === 64) return { type: 'INT64' }
      return { type: 'INT32', converted_type: `INT_${type.bits}` }
    case 'float':
      return { type: 'FLOAT' }
    case 'double':
      return { type: 'DOUBLE' }
    case 'decimal': {
      const { precision, scale } = type
      const decimal = { converted_type: 'DECIMAL', precision, scale } as const
      if (precision <= 18) return { ...decimal, type: precision <= 9 ? 'INT32' : 'INT64' }
      return { ...decimal, type: 'FIXED_LEN_BYTE_ARRAY', type_length: decimalBytes(precision) }
    }
    case 'string':
      return { type: 'BYTE_ARRAY', converted_type: 'UTF8' }
    case 'binary':
      return { type: 'BYTE_ARRAY' }
    case 'fixed':
      return { type: 'FIXED_LEN_BYTE_ARRAY', type_length: type.length }
    case 'uuid':
      return { type: 'FIXED_LEN_BYTE_ARRAY', type_length: 16, logical_type: { type: 'UUID' } }
    case 'date':
      return { type: 'INT32', converted_type: 'DATE' }
    case 'time':
      return {
        type: 'INT64',
        logical_type: { type: 'TIME', isAdjustedToUTC: false, unit: 'MICROS' },
      }
    case 'timestamp':
      return {
        type: 'INT64',
        logical_type: { type: 'TIMESTAMP', isAdjustedToUTC: type.utc, unit: 'MICROS' },
      }
  }
}

/** Parquet lists a schema's tree depth first. */
function elementsOf({ name, id, required, type }: Field): Element[] {
  const own: Element = { name, field_id: id, repetition_type: required ? 'REQUIRED' : 'OPTIONAL' }
  switch (type.kind) {
    case 'struct':
      return [{ ...own, num_children: type.fields.length }, ...type.fields.flatMap(elementsOf)]
    case 'list':
      return [
        { ...own, converted_type: 'LIST', num_children: 1 },
        { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
        ...elementsOf(type.element),
      ]
    case 'map':
      return [
        { ...own, converted_type: 'MAP', num_children: 1 },
        { name: 'key_value', repetition_type: 'REPEATED', num_children: 2 },
        ...[type.key, type.value].flatMap(elementsOf),
      ]
    default:
      return [{ ...own, ...leafOf(type) }]
  }
}

/** One Parquet file. */
export async function parquetFile(
  fields: readonly Field[],
  rows: readonly Row[],
  codec: 'SNAPPY' | 'GZIP' = 'SNAPPY',
): Promise<Buffer> {
  const { parquetWriteBuffer } = await import('hyparquet-writer')
  return Buffer.from(
    parquetWriteBuffer({
      schema: [{ name: 'root', num_children: fields.length }, ...fields.flatMap(elementsOf)],
      columnData: fields.map(({ name }) => ({ name, data: rows.map((row) => row[name]) })),
      codec,
      compressors: { GZIP: (page) => gzipSync(page) },
      rowGroupSize: 100_000,
    }),
  )
}
