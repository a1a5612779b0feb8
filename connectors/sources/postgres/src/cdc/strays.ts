import type { Log } from '@picomq/connector-sdk'
import type { Change } from './change.js'
import type { Table } from './tables.js'

const namesMax = 10_000

/**
 * `test_decoding` names a partition and not its table, so one that came and went unseen looks like
 * any other table. This reports, once, each such table that has the columns of a partitioned one.
 */
export function strayNoter(log: Log): (change: Change, tables: readonly Table[]) => void {
  const judged = new Set<string>()
  return ({ table: name, operation, cells }, tables) => {
    if (typeof name !== 'string' || operation !== 'INSERT' || judged.has(name)) return
    if (judged.size >= namesMax) judged.clear()
    judged.add(name)
    const own = new Set(cells().row.map(({ column }) => column))
    const like = tables.find(
      ({ partitioned, columns }) =>
        partitioned && columns.length === own.size && columns.every((each) => own.has(each.name)),
    )
    if (like)
      log.error(
        `The changes of ${name} are not read. If it was a partition of ${like.quoted}, they are missed`,
      )
  }
}
