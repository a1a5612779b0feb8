import { type Cell, type Field, floorDivide, type Row, statsOf } from '@picomq/connector-columns'
import { type Json, jsonNumber, stringifyJson } from '@picomq/connector-sdk'
import { cellText } from './layout.js'

/** Some readers take a bound through a double. */
const decimalDigitsMax = 15

function boundOf({ type }: Field, cell: Cell, upper: boolean): Json | undefined {
  switch (type.kind) {
    case 'timestamp': {
      // Bounds are in milliseconds, so they are rounded outwards.
      const ms = floorDivide((cell as bigint) + (upper ? 999n : 0n), 1000n)
      const text = new Date(Number(ms)).toISOString()
      if (text.startsWith('+')) return undefined
      return type.utc ? text : text.slice(0, -1)
    }
    case 'decimal':
      return type.precision > decimalDigitsMax ? undefined : jsonNumber(cellText(type, cell))
    case 'date':
      return cellText(type, cell)
    default:
      return cell as Json
  }
}

/** The `stats` of an `add` action. */
export function statsText(fields: readonly Field[], rows: readonly Row[]): string {
  const columns = statsOf(fields, rows)
  const side = (at: 0 | 1): Json =>
    Object.fromEntries(
      columns.map(({ field, bounds }) => [
        field.name,
        bounds && boundOf(field, bounds[at], at === 1),
      ]),
    )
  return stringifyJson({
    numRecords: rows.length,
    minValues: side(0),
    maxValues: side(1),
    nullCount: Object.fromEntries(columns.map(({ field, nulls }) => [field.name, nulls])),
  })
}
