import type { Context, Schema, Source, SourceRecord } from './connector.js'
import { FatalError } from './errors.js'
import type { Json } from './json.js'
import { pause } from './retry.js'

export interface Page<State> {
  readonly records: readonly SourceRecord[]
  readonly state: State
  /** More may be waiting, so the next poll leaves at once. */
  readonly full: boolean
  /** Changes the source system, once the page is stored. It must be safe to repeat. */
  readonly commit?: () => Promise<void>
}

export interface PollingOptions<State> {
  readonly schema: Schema
  readonly intervalMs: number
  /** Where to start: the saved state, if there is one. */
  readonly state: State
  read(state: State): Promise<Page<State>>
  close(): Promise<void> | void
}

/** A source that reads pages on an interval, and moves on only when one is acknowledged. */
export function pollingSource<State extends Json>(
  { signal }: Context,
  options: PollingOptions<State>,
): Source {
  const { schema } = options
  let state = options.state
  let waitMs = 0
  let pending: Page<State> | undefined
  return {
    async poll() {
      if (waitMs > 0) await pause(waitMs, signal)
      pending = undefined
      if (signal.aborted) return { schema, records: [] }
      waitMs = 0
      pending = await options.read(state)
      waitMs = pending.full ? 0 : options.intervalMs
      return { schema, records: pending.records, state: pending.state }
    },
    async ack() {
      if (!pending) return
      await pending.commit?.()
      state = pending.state
      pending = undefined
    },
    close: () => options.close(),
  }
}

/** Gives a runner that skips its task when need be, so that it takes a hundredth of the time at most. */
export function sparingly(): <Result>(task: () => Promise<Result>) => Promise<Result | undefined> {
  let dueAtMs = 0
  return async (task) => {
    const startMs = performance.now()
    if (startMs < dueAtMs) return undefined
    const result = await task()
    dueAtMs = startMs + 100 * (performance.now() - startMs)
    return result
  }
}

/**
 * A place among rows that are ordered by a value which several may share. Read from `at`
 * inclusive and leave out `seen`: no row is then missed or repeated, wherever a page ends.
 */
export type TieCursor = { at: string | null; seen: string[] }

const tiesMax = 100_000

/** Takes rows in order, from `cursor.at` on. Gives those not read before, and the place after. */
export function advanceCursor<Row>(
  cursor: TieCursor,
  rows: readonly Row[],
  placeOf: (row: Row) => { at: string; id: string },
): { fresh: Row[]; cursor: TieCursor } {
  let at = cursor.at
  const seen = new Set(cursor.seen)
  const fresh = rows.filter((row) => {
    const place = placeOf(row)
    if (place.at !== at) seen.clear()
    at = place.at
    return !seen.has(place.id) && seen.add(place.id)
  })
  if (seen.size > tiesMax) {
    throw new FatalError(`over ${tiesMax} rows share the value ${at}; order them by a finer field`)
  }
  return { fresh, cursor: { at, seen: [...seen] } }
}
