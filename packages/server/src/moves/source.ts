import type { IncarnationRow } from '@picomq/metadata'
import { SlotLog, type SlotMove } from './slot-log.js'

export type Ends = ReadonlyMap<number, Pick<SlotMove, 'slot' | 'to' | 'closed'>>

/** What a hub knows of one incarnation's WAL. */
export class Source {
  /** The moves that no row of `moves` has yet. */
  readonly log = new SlotLog()
  /** Aborts once the incarnation has ended. */
  readonly following = new AbortController()
  #ends = new Map<number, Pick<SlotMove, 'slot' | 'to' | 'closed'>>()
  /** The ends of the slots before this have been trimmed. */
  watermark = 0
  /** Known once it is followed. */
  node: IncarnationRow | undefined
  /** The last slot that has been told. */
  slot = -1
  /** As of its last answer. Unknown until it has given one. */
  openings: number | undefined
  /** It has once said all that it had, so `ends` lacks nothing. */
  heard = false
  failing = false

  /** Where streams end whose rows may not say so yet. A trim leaves a map that was taken whole. */
  get ends(): Ends {
    return this.#ends
  }

  noteEnd({ streamId, slot, to, closed }: SlotMove): void {
    const known = this.#ends.get(streamId)
    if (known && known.slot >= slot) return
    this.#ends.set(streamId, { slot, to: Math.max(to, known?.to ?? 0), closed })
  }

  trimEnds(watermark: number): void {
    if (watermark <= this.watermark) return
    this.watermark = watermark
    this.#ends = new Map([...this.#ends].filter(([, { slot }]) => slot >= watermark))
  }
}
