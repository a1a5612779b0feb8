// Even in strict mode Doris rounds a decimal, cuts a fraction and stores null for a field that it
// does not find. So each value is checked here first.
import {
  booleanOf,
  daysOf,
  decimalOf,
  floatOf,
  formatDays,
  formatDecimal,
  formatNanos,
  inColumn,
  integerOf,
  isNumeral,
  type Matching,
  recordValues,
  ticksOf,
} from '@picomq/connector-columns'
import {
  type Json,
  type JsonObject,
  type Schema,
  type SinkRecord,
  wholeText,
} from '@picomq/connector-sdk'

/** As `_schema` gives it. */
export interface Column {
  readonly name: string
  readonly type: string
  readonly precision?: string
  readonly scale?: string
  /** Only in newer versions. */
  readonly type_sql?: string
}

const integerBits: Record<string, number> = {
  TINYINT: 8,
  SMALLINT: 16,
  INT: 32,
  BIGINT: 64,
  LARGEINT: 128,
}

function checked(
  { type, precision, scale, type_sql = '' }: Column,
  value: Json,
  matching: Matching,
): Json {
  const bits = integerBits[type]
  if (bits) return integerOf(value, bits)
  if (type.startsWith('DECIMAL')) {
    const digits = { precision: Number(precision), scale: Number(scale) }
    return formatDecimal(decimalOf(value, digits), digits.scale)
  }
  if (type.startsWith('DATETIME')) {
    const decimals = Number(/\d(?=\))/.exec(type_sql)?.[0] ?? (type === 'DATETIME' ? 0 : 6))
    const ticks = ticksOf(value, decimals, matching.timestamp_unit)
    if (!isNumeral(value)) return value
    return `${formatNanos(ticks * 10n ** BigInt(9 - decimals)).slice(0, -4)}+00:00`
  }
  if (type.startsWith('DATE')) return formatDays(daysOf(value))
  if (type === 'FLOAT' || type === 'DOUBLE') return floatOf(value, type === 'FLOAT' ? 32 : 64)
  if (type === 'BOOLEAN') return booleanOf(value)
  return typeof value === 'string' ? wholeText(value) : value
}

export function rowOf(
  columns: readonly Column[],
  given: { record: SinkRecord; schema: Schema },
  matching: Matching,
): JsonObject {
  const values = recordValues(columns, given, matching)
  return Object.fromEntries(
    columns.map((column, at) => {
      const value = values[at]
      if (value === undefined || value === null) return [column.name, value]
      return [column.name, inColumn(column.name, () => checked(column, value, matching))]
    }),
  )
}
