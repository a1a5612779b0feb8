import type { Clock } from '@picomq/common'
import { committedEndOf, type StreamRow, type TopicRow } from '@picomq/metadata'
import type { Stream } from '@picomq/s3stream'
import type { MovesAnswer, MovesQuestion } from '../api/moves.js'
import type { PartitionStatus } from '../api/partition.js'
import { Watch } from '../api/watch.js'
import type { Ledger } from '../transactions/ledger.js'
import { SlotLog } from './slot-log.js'

const movesPerAnswer = 10_000
const waitMaxMs = 15_000

interface Tracked {
  readonly topic: TopicRow
  readonly stream: Stream
  readonly snapshot: PartitionStatus
  readonly knownParticipant: { readonly ledger: Pick<Ledger, 'unmarkedFrom'> } | undefined
}

/** What has moved in this node's WAL, and is not flushed. It is kept whether or not anyone watches. */
export class OwnMoves {
  readonly #clock: Clock
  readonly #log = new SlotLog()
  readonly #waiting = new Set<Watch>()
  /** The last slot of each stream that takes part in transactions. */
  readonly #heldBack = new Map<number, number>()
  #watermark = 0
  #openings = 0

  constructor(clock: Clock) {
    this.#clock = clock
  }

  /** Gives the function to call for each slot of the partition, as it becomes durable. */
  track(partition: Tracked, row: StreamRow): () => void {
    const { name: topic, id: topicId } = partition.topic
    if (topic.startsWith('/_')) return () => {}
    const name = { streamId: row.id, topic, topicId, partition: row.partition }
    let told = { ...partition.snapshot, endOffset: committedEndOf(row) }
    // The topic's creation, or what the last owner flushed, must be told before this owner's moves.
    // It may have had the stream in memory before, and no move to tell.
    let opening = true
    return () => {
      const { stream } = partition
      const { endOffset: from, closed: wasClosed } = told
      told = partition.snapshot
      // The row of a flush stands in for the moves of its slots, so they must not run ahead of it.
      const unmarked = partition.knownParticipant?.ledger.unmarkedFrom() ?? Infinity
      if (unmarked < told.endOffset) told = { ...told, endOffset: Math.max(from, unmarked) }
      if (partition.knownParticipant || row.state.transactions)
        this.#heldBack.set(row.id, stream.durableSlot)
      const closed = told.closed && !wasClosed
      // The first records of a topic are told with its creation.
      if (partition.topic.state === 'pending' || (told.endOffset === from && !closed)) return
      if (opening) this.#openings++
      opening = false
      this.#log.push(name, stream.durableSlot, from, told.endOffset, closed)
      if (this.#waiting.size > 0) this.#wake()
    }
  }

  /** Whether a transaction may have been open on the stream in a slot that is not flushed. */
  holdsBack(streamId: number): boolean {
    return this.#heldBack.has(streamId)
  }

  trim(watermark: number): void {
    for (const [id, slot] of this.#heldBack) if (slot < watermark) this.#heldBack.delete(id)
    this.#watermark = watermark
    this.#log.dropThrough(watermark - 1)
    this.#wake()
  }

  async answer(
    { afterSlot, wait }: Pick<MovesQuestion, 'afterSlot' | 'wait'>,
    signal: AbortSignal,
  ): Promise<MovesAnswer> {
    if (wait && Math.max(this.#log.lastSlot, this.#watermark - 1) <= afterSlot) {
      const watch = new Watch(this.#clock, waitMaxMs, signal)
      this.#waiting.add(watch)
      await watch.news()
      this.#waiting.delete(watch)
      watch.end()
    }
    const page = this.#log.after(afterSlot, movesPerAnswer)
    const more = page.streams.length > movesPerAnswer
    return { ...page, watermark: this.#watermark, openings: this.#openings, more }
  }

  /** Later, so that the answers to appends go out first. */
  #wake(): void {
    for (const watch of this.#waiting) this.#clock.defer(watch.wake)
    this.#waiting.clear()
  }
}
