import { PicoError, sleep } from '@picomq/common'
import { lastAliveMs, type Metadata, runningIncarnations } from '@picomq/metadata'
import type { SteadyClock } from './steady-clock.js'

const skewMaxMs = 60_000

/** Holds a starting node's clock against the cluster's, since it may expire topics and trim records. */
export async function checkClock(metadata: Metadata, clock: SteadyClock): Promise<void> {
  const [lastMs, running] = await metadata.read((tables) =>
    Promise.all([lastAliveMs(tables), runningIncarnations(tables)]),
  )
  clock.compareWith(lastMs)
  const other = running.find(({ state, aliveAtMs }) => state === 'live' && aliveAtMs === lastMs)
  if (
    !other ||
    metadata.exclusive ||
    Math.abs(clock.now() - other.aliveAtMs) <= skewMaxMs + other.timeoutMs
  )
    return

  // It may just have been dead for long.
  await sleep(clock, 2 * other.heartbeatIntervalMs)
  const later = await metadata.read(({ incarnations }) => incarnations.find({ id: other.id }))
  if (!later || later.heartbeat === other.heartbeat) return
  if (Math.abs(clock.now() - later.aliveAtMs) <= skewMaxMs + other.timeoutMs) return
  const [own, theirs] = [clock.now(), later.aliveAtMs].map((ms) => new Date(ms).toISOString())
  throw new PicoError(
    'conflict',
    `this machine's clock says ${own}, but that of node ${other.nodeId} says ${theirs}: set the one that is wrong`,
  )
}
