import { type Clock, type Logger, PicoError, sleep } from '@picomq/common'
import type { ObjectStore } from '@picomq/s3stream'
import { runPeriodically } from '../util/periodic.js'

// An idle node makes no request, so a restore cannot tell it from a dead one, and takes the bucket.
// Two supervised nodes would do that to each other for ever. So a node that is replaced while alive
// says so, and the next to restore shows that it is alive, which keeps the other out. Both keys
// hold a time. They decide who runs, and never what is safe.
const rivalKey = 'rival'
const holderKey = 'holder'

const beatMs = 1000
const missedBeats = 4
/** A supervisor starts a node again well within this. */
const rivalReturnsMs = 10 * 60_000
/** A replaced node that gets no requests finds out late, so the holder outwaits it. */
const holdMs = 24 * 3_600_000

export interface RivalsHost {
  readonly store: ObjectStore
  readonly clock: Clock
  readonly logger: Logger
}

/** Leaves word that a running node wants this bucket. */
export function declareRival(host: RivalsHost): Promise<void> {
  return stamp(host, rivalKey)
}

/** Call it before a restore. Refuses while another holds the bucket, and gives whether this must. */
export async function yieldToHolder(host: RivalsHost): Promise<boolean> {
  const { store, clock } = host
  const beat = await stampOf(host, holderKey)
  if (beat !== undefined) {
    for (let waited = 0; waited < missedBeats; waited++) {
      await sleep(clock, beatMs)
      if (((await stampOf(host, holderKey)) ?? beat) === beat) continue
      await declareRival(host)
      throw new PicoError(
        'conflict',
        `a node with another metadata database is running on ${store.location}, and the two have taken it from each other before: stop one, give both the same Postgres database, or give this one its own --storage`,
      )
    }
    await store.delete([holderKey])
  }
  return hasRival(host, rivalReturnsMs)
}

/** Shows that this node is alive, until the signal aborts or its rival has given up. */
export async function hold(host: RivalsHost, signal: AbortSignal): Promise<void> {
  const { clock, logger, store } = host
  logger.warn(
    `a node with another metadata database was running on ${store.location}: this one now keeps it out`,
  )
  const over = new AbortController()
  signal.addEventListener('abort', () => over.abort())
  let checkedAtMs = clock.monotonic()
  const round = async (): Promise<void> => {
    await stamp(host, holderKey)
    if (clock.monotonic() - checkedAtMs < rivalReturnsMs) return
    checkedAtMs = clock.monotonic()
    if (!(await hasRival(host, holdMs))) over.abort()
  }
  await runPeriodically({ clock, logger, signal: over.signal }, 'holding the bucket', beatMs, round)
}

async function hasRival(host: RivalsHost, withinMs: number): Promise<boolean> {
  return ((await stampOf(host, rivalKey)) ?? -Infinity) > host.clock.now() - withinMs
}

function stamp({ store, clock }: RivalsHost, key: string): Promise<void> {
  return store.put(key, [Buffer.from(String(clock.now()))])
}

async function stampOf({ store }: RivalsHost, key: string): Promise<number | undefined> {
  const bytes = await store.get(key)
  return bytes && Number(String(bytes))
}
