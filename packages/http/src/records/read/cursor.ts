// A live reader sends its last cursor back, so that its next URL is new to every cache on the way,
// while readers that are in step still share one URL. The scheme is the Durable Streams protocol's.
import type { Exchange } from '../../exchange/exchange.js'

const epochMs = Date.UTC(2024, 9, 9)
const intervalMs = 20_000
const jitterIntervalsMax = 3_600_000 / intervalMs

/** Drawn once in each interval, so that readers with one cursor can share their next response. */
let jitter = { interval: -1, intervals: 1 }

export function nextCursor(exchange: Exchange): string {
  const interval = Math.floor((Date.now() - epochMs) / intervalMs)
  const sent = Number(exchange.query('cursor'))
  if (!Number.isSafeInteger(sent) || sent < interval) return String(interval)
  if (jitter.interval !== interval) {
    jitter = { interval, intervals: 1 + Math.floor(Math.random() * jitterIntervalsMax) }
  }
  return String(sent + jitter.intervals)
}
