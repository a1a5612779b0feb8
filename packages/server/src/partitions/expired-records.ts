import type { Clock } from '@picomq/common'
import type { TopicRow } from '@picomq/metadata'
import type { Entry, Stream } from '@picomq/s3stream'

/** How long a record may still be served after its retention. It lets a reader start at the start. */
export function retentionLagMs(retentionMs: number): number {
  return Math.min(Math.max(Math.ceil(retentionMs / 20), 1000), 60 * 60 * 1000)
}

/** Hides a partition's expired records from readers. Upkeep drops them later, a block at a time. */
export class ExpiredRecords {
  readonly #clock: Clock
  readonly #stream: Stream
  #searchedAtMs = -Infinity
  #search: Promise<void> | undefined
  /** The records below this are hidden. */
  below = 0

  constructor(clock: Clock, stream: Stream) {
    this.#clock = clock
    this.#stream = stream
  }

  /** Whether an entry that was read must not be served. */
  includes(entry: Entry, retentionMs: number): boolean {
    return entry.timeMs + retentionMs + retentionLagMs(retentionMs) <= this.#clock.now()
  }

  /** Moves `below` past what has expired from `offset` on. */
  async skip(offset: number, retentionMs: number): Promise<void> {
    this.below = Math.max(this.below, offset)
    const first = await this.#stream.firstAfter(this.#clock.now() - retentionMs, this.below)
    this.below = Math.max(this.below, first)
  }

  /** As `skip`, for a caller that reads nothing, and so cannot tell whether there is any need. */
  review(
    offset: number,
    { retentionMs, createdAtMs, forkOf }: TopicRow,
  ): Promise<void> | undefined {
    const nowMs = this.#clock.now()
    if (retentionMs === null || (forkOf === null && nowMs < createdAtMs + retentionMs))
      return undefined
    if (nowMs - this.#searchedAtMs >= retentionLagMs(retentionMs) / 2) {
      this.#searchedAtMs = nowMs
      this.#search = this.skip(offset, retentionMs)
    }
    return this.#search
  }
}
