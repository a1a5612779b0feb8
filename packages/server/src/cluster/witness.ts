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
const keyOf = (id: string): string => `starting-${id}`

const answerTimeoutMs = 30_000
const asksPerTimeout = 5

type Question = Notice & { kind: 'newcomer' }

export interface WitnessHost {
  readonly metadata: Metadata
  readonly clock: Clock
  readonly store: ObjectStore
  readonly wal: Wal
}

/**
 * Resolves once one of `others` has seen what this starting incarnation wrote, or all of them have
 * stood still for their timeout. Gives whether one has.
 */
export async function findWitness(
  { metadata, clock, store, wal }: WitnessHost,
  { question, others }: { question: Question; others: readonly IncarnationRow[] },
): Promise<boolean> {
  const { id } = question
  const answered = new AbortController()
  let testimony: (Notice & { kind: 'testimony' }) | undefined
  const stopListening = metadata.onChange((notice) => {
    if (notice.kind !== 'testimony' || notice.id !== id) return
    testimony = notice
    answered.abort()
  })
  const deadlineMs = clock.monotonic() + timeoutOf(others) + answerTimeoutMs
  try {
    await store.put(keyOf(id), [])
    // A node that is itself still starting does not hear, so the question is repeated.
    const ask = (): Promise<void> => metadata.execute('announce', { change: question })
    for (let watched = others; !testimony; ) {
      if (clock.monotonic() > deadlineMs) {
        const message = `no running node has confirmed that it sees ${store.location} too: check that they can reach their store`
        throw new PicoError('unavailable', message)
      }
      for (let asked = 0; asked < asksPerTimeout && !testimony; asked++) {
        await ask()
        await sleep(clock, timeoutOf(watched) / asksPerTimeout, answered.signal)
      }
      if (!testimony) watched = stillBeating(watched, await metadata.peek(runningIncarnations))
      if (watched.length === 0) return false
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
  { self, question: { id, newcomer } }: { self: IncarnationRow; question: Question },
): Promise<void> {
  const [inStore, inWal] = await Promise.all([store.get(keyOf(id)), wal.marks.has(newcomer)])
  const missing = !inStore ? 'store' : !inWal ? 'WAL' : null
  const change = { kind: 'testimony', id, nodeId: self.nodeId, missing } as const
  await metadata.execute('announce', { by: self.id, change })
}

/** How long these runs may all be silent before they count as dead. */
export function timeoutOf(runs: readonly IncarnationRow[]): number {
  return Math.max(0, ...runs.map(({ timeoutMs }) => timeoutMs))
}

/** Those of `before` that are live, with a later heartbeat, in `now`. */
export function stillBeating(
  before: readonly IncarnationRow[],
  now: readonly IncarnationRow[],
): IncarnationRow[] {
  return now.filter(
    (row) =>
      row.state === 'live' &&
      before.some(({ id, heartbeat }) => id === row.id && heartbeat < row.heartbeat),
  )
}
