import { createHash } from 'node:crypto'
import { formatNanos, nanosOf } from '@picomq/connector-columns'
import { FatalError, type JsonObject, messageOf, stringifyJson } from '@picomq/connector-sdk'
import { cursorField, type Settings } from './settings.js'
import type { Query } from './windows.js'

/**
 * Each query starts at `at`, which trails the latest row so that a late one is still found. `seen`
 * has the rows that were read from there on, as `<id>@<time>`. Such times sort as text.
 */
export type Cursor = { at: string; seen: string[] }

export interface Point {
  readonly at: string
  readonly id: string
  readonly row: JsonObject
}

/** Past so many rows that are younger than `lookback`, the rest wait until they are that old. */
const youngMax = 5000

function before(time: string, nanos: bigint): string {
  return formatNanos(nanosOf(time) - nanos)
}

const earliest = (a: string, b: string): string => (a < b ? a : b)
const markOf = ({ id, at }: Point): string => `${id}@${at}`

function timeOf(row: JsonObject, field: string): string {
  try {
    return formatNanos(nanosOf(row[field] ?? null))
  } catch (cause) {
    throw new FatalError(`the query's column ${field}: ${messageOf(cause)}`, { cause })
  }
}

/** Equal rows, as when the query leaves out the tag that they differ in, are numbered. */
function pointsOf(tables: JsonObject[][], field: string): Point[][] {
  const copies = new Map<string, number>()
  return tables.map((rows) => {
    let last = ''
    return rows.map((row) => {
      const at = timeOf(row, field)
      if (at < last) throw new FatalError(`the query must sort its rows by ${field}, oldest first`)
      last = at
      const hash = createHash('sha256').update(stringifyJson(row)).digest('base64url').slice(0, 22)
      copies.set(hash, (copies.get(hash) ?? 0) + 1)
      return { at, id: `${hash}.${copies.get(hash)}`, row }
    })
  })
}

/**
 * Gives only whole groups of rows that share a time, so a query may use `>` as well as `>=`. A row
 * that is dated ahead waits for its time.
 */
export async function nextPoints(
  query: Query,
  settings: Settings,
  from: Cursor,
): Promise<{ points: Point[]; cursor: Cursor; full: boolean }> {
  // Release 0.1.0 remembered only the rows at the cursor, and so no times.
  const seen = new Set(from.seen.map((mark) => (mark.includes('@') ? mark : `${mark}@${from.at}`)))
  const lookback = BigInt(settings.lookback) * 1_000_000n
  const now = formatNanos(BigInt(Date.now()) * 1_000_000n)
  const settled = before(now, lookback)
  const countMax = settings.batch_size * settings.stuck_batch_cap_factor
  for (let count = settings.batch_size; ; count = Math.min(2 * count, countMax)) {
    // The one row more shows whether the last time goes on.
    const limit = seen.size + count + 1
    const { tables: rows, until } = await query({ cursor: from.at, limit })
    const tables = pointsOf(rows, cursorField(settings))
    const ends = tables.flatMap((table) => (table.length >= limit ? (table.at(-1)?.at ?? []) : []))
    const [cut] = ends.filter((end) => end <= now).sort()
    const known = tables
      .flat()
      .filter(({ at }) => at >= from.at && at <= now && (cut === undefined || at < cut))
      .sort((a, b) => Number(a.at > b.at) - Number(a.at < b.at))
    const waitFrom = known.filter(({ at }) => at > settled)[youngMax]?.at
    const points = known.filter(
      (each) => !seen.has(markOf(each)) && !(waitFrom && each.at >= waitFrom),
    )

    if (points.length > 0 || cut === undefined || waitFrom) {
      const behind = Boolean(cut ?? until ?? waitFrom)
      const closed = behind ? settled : earliest(settled, before(known.at(-1)?.at ?? now, lookback))
      // The time of a row keeps the query's own windows, if it has any, where they were.
      let at = known.findLast((each) => each.at <= closed)?.at ?? from.at
      if (until && !cut && settled > at) at = earliest(before(until, 1n), settled)
      const marks = [...seen, ...points.map(markOf)].filter((mark) => mark.slice(-at.length) >= at)
      const full = waitFrom ? points.length >= settings.batch_size : behind
      return { points, cursor: { at, seen: marks }, full }
    }
    if (count === countMax) {
      throw new FatalError(
        `over ${countMax} rows share the time ${cut}; raise batch_size or stuck_batch_cap_factor`,
      )
    }
  }
}
