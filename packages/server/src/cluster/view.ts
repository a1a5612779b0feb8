import { type NodeAddress, named, PicoError } from '@picomq/common'
import { type IncarnationRow, type Metadata, runningIncarnations } from '@picomq/metadata'
import type { ServiceOptions } from '../node/options.js'
import { KeyedLocks } from '../util/keyed-locks.js'
import { place } from './placement.js'

export function addressOf({ nodeId, httpAddress, kafkaAddress }: IncarnationRow): NodeAddress {
  return { nodeId, httpAddress, kafkaAddress }
}

export function notOwner(name: string, owner: IncarnationRow): PicoError {
  const message = named`${{ topic: name }} is served by node ${owner.nodeId} at ${owner.httpAddress}`
  return new PicoError('not_owner', message, { owner: addressOf(owner) })
}

/** Who is running, as this node last saw it. */
export class ClusterView {
  readonly #metadata: Metadata
  readonly #timeoutMs: number
  readonly #intervalMs: number
  readonly #locks = new KeyedLocks()
  /** For each other incarnation, its last heartbeat and how many of ours have landed since. */
  #watched = new Map<string, { heartbeat: number; stillBeats: number }>()
  self: IncarnationRow
  /** The incarnations that have not ended, by node id. */
  running: readonly IncarnationRow[]
  live: readonly IncarnationRow[]

  constructor(
    { metadata, options }: { metadata: Metadata; options: ServiceOptions },
    self: IncarnationRow,
  ) {
    this.#metadata = metadata
    this.#timeoutMs = options.nodeTimeoutMs
    this.#intervalMs = options.heartbeatIntervalMs
    this.self = self
    this.running = [self]
    this.live = [self]
  }

  /** The node that runs upkeep. Two may think so for a moment, which only wastes work. */
  get leaseHolder(): IncarnationRow | undefined {
    return this.live.find((node) => !this.isSilent(node))
  }

  get holdsLease(): boolean {
    return this.leaseHolder?.id === this.self.id
  }

  /** Where a stream that has no owner should go. */
  place(name: string, partition: number): IncarnationRow {
    return place(this.live, { name, partition }) ?? this.self
  }

  /** Counted in this node's own heartbeats, so that a database outage condemns nobody. */
  isSilent({ id }: IncarnationRow): boolean {
    return (this.#watched.get(id)?.stillBeats ?? 0) * this.#intervalMs >= this.#timeoutMs
  }

  refresh(): Promise<void> {
    return this.#locks.share('view', async () => {
      this.running = await this.#metadata.read(runningIncarnations)
      this.live = this.running.filter(({ state }) => state === 'live')
      this.self = this.running.find(({ id }) => id === this.self.id) ?? this.self
    })
  }

  /** Sends one heartbeat, and looks at everyone else's. */
  async beat(acknowledgedSlots: number): Promise<void> {
    const watched = this.#watched
    const running = await this.#metadata
      .execute('heartbeat', { by: this.self.id, acknowledgedSlots })
      .catch((error) => {
        // The others will need time to reach the database again too.
        this.#watched = new Map()
        throw error
      })
    this.#watched = new Map(
      running.map(({ id, heartbeat }) => {
        const last = watched.get(id)
        return [
          id,
          { heartbeat, stillBeats: last?.heartbeat === heartbeat ? last.stillBeats + 1 : 0 },
        ]
      }),
    )
    // Mends a refresh that failed. It may queue behind many queries, and the next beat must not.
    this.refresh().catch(() => {})
  }
}
