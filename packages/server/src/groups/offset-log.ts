import type { HiddenStream } from '../coordination/hidden-streams.js'
import { type LoggedState, StateLog } from '../coordination/state-log.js'
import type { Generation } from './generation.js'
import type { GroupHost } from './host.js'
import { partitionsMax } from './limits.js'
import { lookUpEach } from './look-up.js'
import {
  decodeChange,
  encodeChange,
  keyOf,
  type OffsetChange,
  type OffsetKey,
  type StoredOffset,
} from './offset-record.js'

const pruneIntervalMs = 1000

/** One group's committed offsets, and its last settled generation. */
export class OffsetLog implements LoggedState<OffsetChange> {
  readonly encode = encodeChange
  readonly decode = decodeChange
  protocolType = ''
  generation: Generation | undefined
  readonly #log: StateLog<OffsetChange>
  readonly #host: GroupHost
  readonly #offsets = new Map<string, StoredOffset>()
  /** The keys of `#offsets` and of the writes under way, which together are held to the limit. */
  readonly #claimed = new Set<string>()
  #prunedAtMs = -Infinity

  constructor(stream: HiddenStream, host: GroupHost) {
    this.#log = new StateLog(stream, this, host.logger)
    this.#host = host
  }

  /** Includes every write accepted so far: a partition's next reader must see the last one's commit. */
  async current(): Promise<ReadonlyMap<string, StoredOffset>> {
    await this.#log.settle()
    return this.#offsets
  }

  /** Forgets deleted topics if these keys would not fit otherwise. */
  async makeRoom(keys: readonly OffsetKey[]): Promise<void> {
    if (this.fits(keys).every(Boolean)) return
    const due = this.#host.clock.monotonic() - this.#prunedAtMs >= pruneIntervalMs
    await (due ? this.#log.snapshot() : this.#log.snapshotting)
  }

  fits(keys: readonly OffsetKey[]): boolean[] {
    let room = partitionsMax - this.#claimed.size
    return keys.map((key) => this.#claimed.has(keyOf(key)) || room-- > 0)
  }

  /** Takes its place in the order of writes at once, and resolves when it is durable. */
  async write(change: OffsetChange): Promise<void> {
    for (const key of change.set) this.#claimed.add(keyOf(key))
    await this.#log.write(change)
    for (const key of change.remove) this.#claimed.delete(keyOf(key))
  }

  apply({ protocolType, set, remove, generation }: OffsetChange): void {
    this.generation = generation ?? this.generation
    this.protocolType = protocolType || this.protocolType
    for (const offset of set) {
      this.#offsets.set(keyOf(offset), offset)
      this.#claimed.add(keyOf(offset))
    }
    for (const key of remove) this.#forget(key)
  }

  #forget(key: OffsetKey): void {
    this.#offsets.delete(keyOf(key))
    this.#claimed.delete(keyOf(key))
  }

  async prepareSnapshot(): Promise<() => OffsetChange> {
    const topics = await lookUpEach(
      [...(await this.current()).values()].map(({ topicId }) => topicId),
      (id) => this.#host.topicWithId(id),
    ).finally(() => {
      this.#prunedAtMs = this.#host.clock.monotonic()
    })
    return () => {
      for (const offset of this.#offsets.values()) {
        if (topics.has(offset.topicId) && !topics.get(offset.topicId)) this.#forget(offset)
      }
      const { protocolType, generation } = this
      return { protocolType, generation, set: [...this.#offsets.values()], remove: [] }
    }
  }
}
