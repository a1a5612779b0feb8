import type { Cell, Field, Row } from './types.js'

/** What lets a reader skip a file. */
export interface ColumnStats {
  readonly field: Field
  readonly nulls: number
  /** The least and greatest value, if the column has any and they are short. */
  readonly bounds?: readonly [Cell, Cell]
}

const columnsMax = 32
const boundLengthMax = 64
const ordered = new Set([
  'integer',
  'float',
  'double',
  'decimal',
  'string',
  'date',
  'time',
  'timestamp',
])

/** Readers order text by its UTF-8 bytes, which JavaScript's `<` does only without surrogates. */
function isLess(a: Cell, b: Cell): boolean {
  if (typeof a === 'string' && /[\ud800-\udbff]/.test(a + b)) {
    return Buffer.compare(Buffer.from(a), Buffer.from(b as string)) < 0
  }
  return (a as number) < (b as number)
}

/** For the first 32 columns that are not nested and have an order. */
export function statsOf(fields: readonly Field[], rows: readonly Row[]): ColumnStats[] {
  return fields
    .slice(0, columnsMax)
    .filter(({ type }) => ordered.has(type.kind))
    .map((field) => {
      let [nulls, min, max]: [number, Cell, Cell] = [0, null, null]
      for (const row of rows) {
        const cell = row[field.name] ?? null
        if (cell === null) nulls++
        else {
          if (min === null || isLess(cell, min)) min = cell
          if (max === null || isLess(max, cell)) max = cell
        }
      }
      const long = [min, max].some(
        (cell) => typeof cell === 'string' && cell.length > boundLengthMax,
      )
      return { field, nulls, bounds: min === null || long ? undefined : [min, max] }
    })
}
