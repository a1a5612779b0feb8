import { type Clock, PicoError, sleep } from '@picomq/common'
import {
  type IncarnationRow,
  type Metadata,
  type Notice,
  runningIncarnations,
} from '@picomq/metadata'
import type { ObjectStore, Wal } from '@picomq/s3stream'

// A copy of a store has the same ids and the same journal as the original. Only a write tells them
// apart: a starting node leaves one in its store and its WAL, and a running node looks for both.
const keyOf = (incarnation: string): string => `starting-${incarnation}`

const answerTimeoutMs = 30_000

export interface WitnessHost {
  readonly metadata: Metadata
  readonly clock: Clock
  readonly store: ObjectStore
  readonly wal: Wal
}

/**
 * Resolves once one of `others` has seen what this starting incarnation wrote, or all of them have
 * stood still for `silenceMs`. Gives whether one has.
 */
export async function findWitness(
  { metadata, clock, store, wal }: WitnessHost,
  { id, others, silenceMs }: { id: string; others: readonly IncarnationRow[]; silenceMs: number },
): Promise<boolean> {
  const answered = new AbortController()
  let testimony: (Notice & { kind: 'testimony' }) | undefined
  const stopListening = metadata.onChange((notice) => {
    if (notice.kind !== 'testimony' || notice.newcomer !== id) return
    testimony = notice
    answered.abort()
  })
  const deadlineMs = clock.monotonic() + answerTimeoutMs
  try {
    await store.put(keyOf(id), [])
    for (let watched = others; !testimony; ) {
      if (clock.monotonic() > deadlineMs) {
        const message = `no running node has confirmed that it sees ${store.location} too: check that they can reach their store`
        throw new PicoError('unavailable', message)
      }
      // A node that is itself still starting does not hear, so the question is repeated.
      for (let asked = 0; asked < 3 && !testimony; asked++) {
        await metadata.execute('announce', { change: { kind: 'newcomer', newcomer: id } })
        await sleep(clock, silenceMs / 3, answered.signal)
      }
      if (testimony) break
      const live = (await metadata.peek(runningIncarnations)).filter(
        ({ state }) => state === 'live',
      )
      const beating = live.filter((row) =>
        watched.some(({ id, heartbeat }) => id === row.id && heartbeat !== row.heartbeat),
      )
      if (beating.length === 0) return false
      watched = beating
    }
  } finally {
    stopListening()
    await store.delete([keyOf(id)]).catch(() => {})
  }
  const { nodeId, missing } = testimony as Notice & { kind: 'testimony' }
  if (missing === null) return true
  const [location, flag] =
    missing === 'store' ? [store.location, '--storage'] : [wal.location, '--wal']
  throw new PicoError(
    'conflict',
    `node ${nodeId} does not see what this node writes to ${location}, so that is a copy or a namesake of the cluster's ${missing}: give every node the same ${flag}`,
  )
}

/** Tells a starting incarnation whether this node sees its writes. */
export async function testify(
  { metadata, store, wal }: WitnessHost,
  { self, newcomer }: { self: IncarnationRow; newcomer: string },
): Promise<void> {
  const [inStore, inWal] = await Promise.all([store.get(keyOf(newcomer)), wal.marks.has(newcomer)])
  const missing = !inStore ? 'store' : !inWal ? 'WAL' : null
  const change = { kind: 'testimony', newcomer, nodeId: self.nodeId, missing } as const
  await metadata.execute('announce', { by: self.id, change })
}
