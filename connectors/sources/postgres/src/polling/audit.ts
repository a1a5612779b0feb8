// A cursor passes over rows whose tracking value does not grow. These checks stop the source then.
import { FatalError } from '@picomq/connector-sdk'
import { type Database, firstValue } from '../database.js'
import type { Table } from './table.js'

/** Versions 6 and 7 start with the time. The others are in no order. */
const unorderedUuid = /^[\da-f]{8}-[\da-f]{4}-[1-5][\da-f]{3}-[\da-f]{4}-[\da-f]{12}$/i

function notGrowing({ quoted, order }: Table, why: string): FatalError {
  return new FatalError(
    `${quoted} cannot be followed by ${order[0]}: ${why}. Set tracking_column to a serial number ` +
      'or a time that the database sets, use mode = "cdc", or accept the loss with skip_late_rows',
  )
}

export function refuseRandom(table: Table, value = ''): void {
  if (unorderedUuid.test(value))
    throw notGrowing(table, 'it is a random UUID, so new rows would be missed')
}

/**
 * Counts the rows after `start` and up to `at`. Updates and deletes can only make them fewer than
 * `expected`, so more means that some came in behind the cursor.
 */
export async function countPassed(
  database: Database,
  table: Table,
  { start, at, expected }: { start?: string; at: readonly string[]; expected?: number },
): Promise<number> {
  const bounds = at.map((_, index) => `$${index + 1}`).join(', ')
  const conditions = [
    ...table.order.map((column) => `${column} IS NOT NULL`),
    `(${table.order.join(', ')}) <= (${bounds})`,
    ...(start === undefined ? [] : [`${table.order[0]} > $${at.length + 1}`]),
  ]
  const query = `SELECT count(*)::text FROM ${table.quoted} WHERE ${conditions.join(' AND ')}`
  const count = Number(
    await firstValue(database, query, start === undefined ? [...at] : [...at, start]),
  )
  if (expected === undefined || count <= expected) return count
  throw notGrowing(table, `${count - expected} rows came in below ${at[0]}, which it had passed`)
}
