import type { Clock } from '@picomq/common'
import type { IncarnationRow } from '@picomq/metadata'
import type { ObjectStore, Wal } from '@picomq/s3stream'

/** After an outage that this node shared, the other's retries need time to notice its end. */
const sharedOutageTimeouts = 6

interface Case {
  /** Since when every probe has succeeded. */
  provedSinceMs: number | undefined
  shared: boolean
  probing: boolean
  due: boolean
}

/** Finds the nodes that beat, but cannot write to a store that this node can write to. */
export class Rescues {
  readonly #clock: Clock
  readonly #probe: () => Promise<unknown>
  #cases = new Map<string, Case>()

  /** `probe` writes to the bucket and to the WAL. */
  constructor(clock: Clock, probe: () => Promise<unknown>) {
    this.#clock = clock
    this.#probe = probe
  }

  /** Call it at each heartbeat. Gives the ids of those that are to be taken over from. */
  review(others: readonly IncarnationRow[]): Set<string> {
    const failing = others.filter(({ storeFailing }) => storeFailing)
    const fresh = (): Case => ({
      provedSinceMs: undefined,
      shared: false,
      probing: false,
      due: false,
    })
    this.#cases = new Map(failing.map(({ id }) => [id, this.#cases.get(id) ?? fresh()]))
    for (const { id, timeoutMs } of failing)
      void this.#examine(this.#cases.get(id) as Case, timeoutMs)
    return new Set([...this.#cases].filter(([, { due }]) => due).map(([id]) => id))
  }

  async #examine(it: Case, timeoutMs: number): Promise<void> {
    if (it.probing) return
    it.probing = true
    const startedMs = this.#clock.monotonic()
    const wrote = await this.#probe().then(
      () => true,
      () => false,
    )
    const nowMs = this.#clock.monotonic()
    // A probe is retried inside the store, so one that met an outage may just be slow.
    const proved = wrote && nowMs - startedMs < timeoutMs / 2
    it.shared ||= !proved
    it.provedSinceMs = proved ? (it.provedSinceMs ?? nowMs) : undefined
    it.due =
      nowMs - (it.provedSinceMs ?? nowMs) >= timeoutMs * (it.shared ? sharedOutageTimeouts : 1)
    it.probing = false
  }
}

export async function probeStorage(store: ObjectStore, wal: Wal, id: string): Promise<void> {
  const key = `probe-${id}`
  await Promise.all([
    store.put(key, []).then(() => store.delete([key])),
    wal.marks.put(id).then(() => wal.marks.delete(id)),
  ])
}
