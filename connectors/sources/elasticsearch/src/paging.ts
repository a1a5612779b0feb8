// A document can become searchable after later ones. So the cursor keeps a stretch of time open,
// and remembers what it has read there.
import { FatalError, z } from '@picomq/connector-sdk'
import type { Hit, Search } from './search.js'

export const cursorShape = z.object({
  /** The latest time that was read, and the documents that have it. */
  at: z.string().nullable(),
  seen: z.array(z.string()),
  /** Where the open stretch starts, and the times and ids that were read from there up to `at`. */
  from: z.string().optional(),
  earlier: z.array(z.tuple([z.string(), z.string()])).default([]),
})

export type Cursor = z.output<typeof cursorShape>

export interface Pacing {
  readonly count: number
  readonly lagMs: number
  readonly lookbackMs: number
}

/** With so many documents in the open stretch, new ones wait until they are `lookback` old. */
const earlierMax = 2000
const tiesMax = 100_000

const least = (a: bigint, b: bigint): bigint => (a < b ? a : b)
const most = (a: bigint, b: bigint): bigint => (a > b ? a : b)

function advanced(
  cursor: Cursor,
  hits: readonly Hit[],
  { count, lookbackMs }: Pacing,
  nowMs: number,
): Cursor {
  const lastHit = hits.at(-1)
  if (!lastHit) return cursor
  const last = BigInt(lastHit.at)
  const at = most(last, BigInt(cursor.at ?? last))
  // A date_nanos field sorts by nanoseconds.
  const unit = at > 10n ** 15n ? 1_000_000n : 1n
  const crowded = hits.length === count || cursor.earlier.length >= earlierMax
  const open = least(
    crowded ? last : at - BigInt(lookbackMs) * unit,
    BigInt(nowMs - lookbackMs) * unit,
  )
  const from = most(open, BigInt(cursor.from ?? cursor.at ?? open))

  const read = [
    ...cursor.earlier,
    ...cursor.seen.map((id): [string, string] => [cursor.at as string, id]),
    ...hits.map((hit): [string, string] => [hit.at, hit.id]),
  ].filter(([time]) => BigInt(time) >= from)
  const seen = read.flatMap(([time, id]) => (time === `${at}` ? id : []))
  if (seen.length > tiesMax) {
    throw new FatalError(
      `over ${tiesMax} documents share the time ${at}; order them by a finer field`,
    )
  }
  return { at: `${at}`, seen, from: `${from}`, earlier: read.filter(([time]) => time !== `${at}`) }
}

export async function nextPage(
  search: Search,
  cursor: Cursor,
  pacing: Pacing,
): Promise<{ hits: Hit[]; cursor: Cursor; full: boolean }> {
  const { at, seen, earlier } = cursor
  const { count, lagMs, lookbackMs } = pacing
  const nowMs = Date.now()
  let hits: Hit[] = []
  if (at !== null) {
    const without = [...seen, ...earlier.map(([, id]) => id)]
    const found = await search({
      after: BigInt(cursor.from ?? at) - 1n,
      without,
      untilMs: nowMs - lagMs,
    })
    // Past `at`, a document that was seen may be back with a later time.
    hits = found.filter((hit) => BigInt(hit.at) <= BigInt(at))
  }
  const late = hits.length > 0
  if (!late) {
    const untilMs = nowMs - (earlier.length >= earlierMax ? Math.max(lookbackMs, lagMs) : lagMs)
    hits = await search({ after: at === null ? undefined : BigInt(at), untilMs })
  }
  return {
    hits,
    cursor: advanced(cursor, hits, pacing, nowMs),
    full: late || hits.length === count,
  }
}
