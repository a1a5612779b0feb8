// What either plugin's output is read into.
import type { Reader } from '@picomq/connector-postgres'

/** `text` is `undefined` for a large value that an update left alone, and the log therefore lacks. */
export interface Cell {
  readonly column: string
  readonly read: Reader
  readonly text: string | null | undefined
}

export interface Change {
  /** Its oid from `pgoutput`. From `test_decoding`, the `schema.table` that it had at the time. */
  readonly table: number | string
  /** `SELECT` is a row of a snapshot. */
  readonly operation: 'INSERT' | 'UPDATE' | 'DELETE' | 'TRUNCATE' | 'SELECT'
  /** Reads the row, and the old one if the log has it. Not called for tables that nobody wants. */
  cells(): { readonly row: readonly Cell[]; readonly old?: readonly Cell[] }
}

export interface Transaction {
  /** Where it ends in the log. */
  readonly lsn: string
  readonly xid: string
  /** RFC 3339. */
  readonly timestamp: string
  readonly changes: readonly Change[]
}

export type LogRow<Data> = [lsn: string, xid: string, data: Data]
