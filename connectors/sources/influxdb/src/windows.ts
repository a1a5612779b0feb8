// InfluxDB 3 Core refuses a query that would open over 432 files, about three days of points.
import { formatNanos, nanosOf } from '@picomq/connector-columns'
import { FatalError, type JsonObject, RejectedError } from '@picomq/connector-sdk'

export interface Range {
  readonly cursor: string
  readonly limit: number
  /** The first time that is left out, if any is. */
  readonly until?: string
}

export type Query = (range: Range) => Promise<{ tables: JsonObject[][]; until?: string }>

const spanNanosMin = 60_000_000_000n

/** Narrows a query that is refused with a `RejectedError`, and widens the next again. */
export function inWindows(run: (range: Range) => Promise<JsonObject[][]>): Query {
  let spanNanos: bigint | undefined
  return async (range) => {
    const from = nanosOf(range.cursor)
    const left = BigInt(Date.now()) * 1_000_000n - from
    for (;;) {
      if (spanNanos !== undefined && spanNanos >= left) spanNanos = undefined
      const until = spanNanos === undefined ? undefined : formatNanos(from + spanNanos)
      try {
        const tables = await run({ ...range, until })
        // A full page is followed by a query from almost the same time.
        if (spanNanos && tables.every(({ length }) => length < range.limit)) spanNanos *= 2n
        return { tables, until }
      } catch (cause) {
        if (!(cause instanceof RejectedError)) throw cause
        spanNanos = (spanNanos ?? left) / 2n
        if (spanNanos < spanNanosMin) throw new FatalError(cause.message, { cause })
      }
    }
  }
}
