import type { Account } from '@picomq/common'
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
/** An offset's object, its key, and its entries in two maps. */
const offsetOverheadBytes = 300
/** The metadata in one record. A commit over HTTP, which must be atomic, is never larger. */
const pieceLength = 2 * 1024 * 1024

/** One group's committed offsets, and its last settled generation. */
export class OffsetLog implements LoggedState<OffsetChange> {
  readonly encode = encodeChange
  readonly decode = decodeChange
  protocolType = ''
  generation: Generation | undefined
  readonly #log: StateLog<OffsetChange>
  readonly #host: GroupHost
  readonly #offsets = new Map<string, StoredOffset>()
  /**
   * The keys of `#offsets` and of the writes under way, which together are held to the limit,
   * each with the bytes that it is charged.
   */
  readonly #claimed = new Map<string, number>()
  readonly #account: Account
  #loaded = false
  #prunedAtMs = -Infinity

  constructor(stream: HiddenStream, account: Account, host: GroupHost) {
    this.#account = account
    this.#log = new StateLog(stream, this, host)
    this.#host = host
  }

  /** Fails with `unavailable` if the node has no room for the offsets. */
  async load(): Promise<void> {
    await this.#log.settle()
    this.#loaded = true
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
    this.#claim(change.set, { ifRoom: true })
    await this.#log.write(...inPieces(change))
    for (const key of change.remove) this.#unclaim(key)
  }

  apply({ protocolType, set, remove, generation }: OffsetChange): void {
    this.generation = generation ?? this.generation
    this.protocolType = protocolType || this.protocolType
    this.#claim(set, { ifRoom: !this.#loaded })
    for (const offset of set) this.#offsets.set(keyOf(offset), offset)
    for (const key of remove) this.#forget(key)
  }

  #forget(key: OffsetKey): void {
    this.#offsets.delete(keyOf(key))
    this.#unclaim(key)
  }

  #claim(offsets: readonly StoredOffset[], { ifRoom }: { ifRoom: boolean }): void {
    const weights = new Map(offsets.map((offset) => [keyOf(offset), weightOf(offset)]))
    let growth = 0
    for (const [key, weight] of weights) growth += weight - (this.#claimed.get(key) ?? 0)
    if (ifRoom && growth > 0) this.#account.require(growth)
    else this.#account.take(growth)
    for (const [key, weight] of weights) this.#claimed.set(key, weight)
  }

  #unclaim(key: OffsetKey): void {
    this.#account.give(this.#claimed.get(keyOf(key)) ?? 0)
    this.#claimed.delete(keyOf(key))
  }

  async prepareSnapshot(): Promise<() => OffsetChange[]> {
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
      return inPieces({ protocolType, generation, set: [...this.#offsets.values()], remove: [] })
    }
  }
}

/** Text that is not ASCII takes up to two bytes a character. */
function weightOf({ metadata }: StoredOffset): number {
  const ascii = Buffer.byteLength(metadata) === metadata.length
  return offsetOverheadBytes + metadata.length * (ascii ? 1 : 2)
}

/** Changes that have the same effect one after another, of which none is large. */
function inPieces(change: OffsetChange): OffsetChange[] {
  const sets: StoredOffset[][] = [[]]
  let length = 0
  for (const offset of change.set) {
    length += offset.metadata.length
    if (length > pieceLength) {
      sets.push([])
      length = offset.metadata.length
    }
    sets.at(-1)?.push(offset)
  }
  const { protocolType } = change
  return sets.map((set, at) =>
    at === sets.length - 1 ? { ...change, set } : { protocolType, set, remove: [] },
  )
}
