import {
  type Context,
  FatalError,
  type Page,
  type PollingOptions,
  savedState,
  sparingly,
  z,
} from '@picomq/connector-sdk'
import { barrierNow } from '../barrier.js'
import { type Database, firstValue } from '../database.js'
import type { Settings } from '../settings.js'
import { countPassed, refuseRandom } from './audit.js'
import { type Bind, type Selected, select } from './select.js'
import type { Table } from './table.js'

const cursorShape = z.object({
  /** The quoted columns that `at` is of. */
  by: z.array(z.string()),
  /** The last row that was read. */
  at: z.array(z.string()),
  /** The greatest tracking value below that row's: a custom query's `$offset`. */
  below: z.string().optional(),
  /** At most this many rows lie up to `at`, if none has been missed. */
  passed: z.int().optional(),
})
const stateShape = z.object({ cursors: z.record(z.string(), cursorShape) })

type Cursor = z.output<typeof cursorShape>
type State = z.output<typeof stateShape>

/** The last row that was visible at some moment, and a wait for the transactions open then. */
interface Horizon {
  readonly at: string[]
  readonly settled: () => Promise<boolean>
}

function advance(
  table: Table,
  cursor: Cursor | undefined,
  rows: readonly Selected[],
): Cursor | undefined {
  const at = rows.at(-1)?.identity
  if (!at) return cursor
  const before = [cursor?.below, cursor?.at[0], ...rows.map(({ identity }) => identity[0])]
  const below = before.findLast((value) => value !== undefined && value !== at[0])
  const known = cursor ? cursor.passed : 0
  return {
    by: [...table.order],
    at,
    below,
    passed: known === undefined ? known : known + rows.length,
  }
}

/**
 * Follows each table by its tracking column. Row 7 may commit after row 8, so rows are read only
 * up to a horizon, and only once the transactions that could still commit below it have ended.
 */
export async function trackRows(
  database: Database,
  settings: Settings,
  tables: readonly Table[],
  context: Context,
): Promise<Pick<PollingOptions<State>, 'state' | 'read'>> {
  const horizons = new Map<Table, Horizon>()
  const start = settings.initial_offset
  const audits = new Map(tables.map((table) => [table, sparingly()]))

  async function requirePrimary(): Promise<void> {
    if (!(await firstValue(database, 'SELECT pg_is_in_recovery()'))) return
    throw new FatalError(
      'this server is a standby, which cannot tell which transactions are still open, so a late ' +
        'commit would be missed; poll the primary',
    )
  }

  /** A custom query's rows cannot be counted, since they depend on the cursor. */
  async function audited(table: Table, cursor: Cursor): Promise<Cursor> {
    if (settings.skip_late_rows || settings.custom_query) return { ...cursor, passed: undefined }
    const bounds = { start, at: cursor.at, expected: cursor.passed }
    const passed = await audits.get(table)?.(() => countPassed(database, table, bounds))
    return { ...cursor, passed: passed ?? cursor.passed }
  }

  function rowsAfter(
    table: Table,
    cursor: Cursor | undefined,
    upTo?: string[],
  ): Promise<Selected[]> {
    const identity = table.order.map((column) => `r.${column}`)
    const compare = (operator: string, values: string[], bind: Bind): string =>
      `(${identity.slice(0, values.length).join(', ')}) ${operator} (${values.map(bind).join(', ')})`
    const after = cursor?.at ?? (start === undefined ? undefined : [start])
    return select(database, settings, table, {
      identity,
      offset: cursor?.below ?? start,
      last: upTo === undefined,
      where: (bind) => [
        ...identity.map((column) => `${column} IS NOT NULL`),
        ...(after ? [compare('>', after, bind)] : []),
        ...(upTo ? [compare('<=', upTo, bind)] : []),
      ],
    })
  }

  async function settledRows(table: Table, cursor: Cursor | undefined): Promise<Selected[]> {
    let horizon = horizons.get(table)
    if (!horizon) {
      const [last] = await rowsAfter(table, cursor)
      if (!last) return []
      if (!settings.skip_late_rows) refuseRandom(table, last.identity[0])
      await requirePrimary()
      horizon = { at: last.identity, settled: await barrierNow(database, context) }
      horizons.set(table, horizon)
    }
    if (!(await horizon.settled())) return []
    const rows = await rowsAfter(table, cursor, horizon.at)
    const reached = rows.at(-1)?.identity.every((value, index) => value === horizon.at[index])
    if (reached ?? true) horizons.delete(table)
    return rows
  }

  async function read(state: State): Promise<Page<State>> {
    const cursors = new Map(Object.entries(state.cursors))
    const pages: Selected[][] = []
    for (const table of tables) {
      const rows = await settledRows(table, cursors.get(table.name))
      const cursor = advance(table, cursors.get(table.name), rows)
      if (cursor)
        cursors.set(table.name, horizons.has(table) ? cursor : await audited(table, cursor))
      pages.push(rows)
    }
    return {
      records: pages.flat().map(({ record }) => record),
      state: { cursors: Object.fromEntries(cursors) },
      full: horizons.size > 0 || pages.some(({ length }) => length === settings.batch_size),
    }
  }

  const state = savedState(context, stateShape, { cursors: {} })
  await requirePrimary()
  for (const table of tables) {
    const cursor = new Map(Object.entries(state.cursors)).get(table.name)
    if (cursor && cursor.by.join() !== table.order.join()) {
      throw new FatalError(
        `the saved position in ${table.quoted} goes by ${cursor.by.join(', ')}, not by ` +
          `${table.order.join(', ')}; give this connector a new key to start afresh`,
      )
    }
    // Finds a missing column or a faulty query at start.
    const [last] = await rowsAfter(table, cursor)
    if (!settings.skip_late_rows) refuseRandom(table, last?.identity[0] ?? cursor?.at[0])
  }
  return { state, read }
}
