import { type Clock, type ErrorCode, type ErrorDetails, named, PicoError } from '@picomq/common'
import type { StreamRow } from '@picomq/metadata'
import { type BatchHeader, encodeBatch, placeBatch, readBatchHeader } from '@picomq/protocol/batch'
import type { Stream } from '@picomq/s3stream'
import type { AppendRequest, AppendResult } from '../api/partition.js'
import { nothingWritten, outcomeUnknown } from '../util/outcomes.js'
import { EarlyArrivals, seqAheadMax } from './early-arrivals.js'
import { Producers, type Verdict } from './producers.js'

const noBatch = Buffer.alloc(0)

/** What an appender needs from its partition. */
export interface AppenderHost {
  readonly name: string
  readonly stream: Stream
  /** Throws once the partition is released. */
  requireHeld(): void
  /** Resolves once this node is sure that it still owns the stream. */
  confirm(): Promise<void> | undefined
  onAppend(bytes: number): void
}

/**
 * Decides the fate of each append to one stream. There is no `await` between its checks and the
 * assignment of offsets, so the state here runs ahead of what is durable, and any answer that rests
 * on it first waits for the stream to catch up.
 *
 * Beside the producers, the stream's stored state has "closed" (true) and "seq" (the last writer's).
 */
export class Appender {
  readonly #host: AppenderHost
  readonly #clock: Clock
  readonly #state: StreamRow['state']
  #producers: Producers | undefined
  #early: EarlyArrivals | undefined
  #writerSeq: string | undefined
  #lastTimeMs: number
  /** The slot of the entry that closes the stream, or -1 if it was closed before it was opened. */
  #closingSlot: number | undefined

  constructor(host: AppenderHost, clock: Clock, stored: { row: StreamRow; closed: boolean }) {
    const { state, lastTimeMs } = stored.row
    this.#host = host
    this.#clock = clock
    this.#state = state
    this.#writerSeq = state.seq as string | undefined
    this.#lastTimeMs = lastTimeMs
    this.#closingSlot = stored.closed || state.closed === true ? -1 : undefined
  }

  /** Whether the stream is durably closed. */
  get closed(): boolean {
    return this.#closingSlot !== undefined && this.#closingSlot <= this.#host.stream.durableSlot
  }

  get waiting(): boolean {
    return (this.#early?.size ?? 0) > 0
  }

  append(request: AppendRequest, mayWait = true): Promise<AppendResult> {
    try {
      this.#host.requireHeld()
      const header = request.batch && readBatchHeader(request.batch)
      return this.#answerWithoutWriting(request, header, mayWait) ?? this.#assign(request, header)
    } catch (error) {
      return Promise.reject(nothingWritten(this.#host.name, error))
    }
  }

  isRepeat(request: AppendRequest): boolean {
    return this.#judge(request, request.batch && readBatchHeader(request.batch))?.kind === 'repeat'
  }

  /** The answer to an append that will not be written now, or `undefined` if it will. */
  #answerWithoutWriting(
    request: AppendRequest,
    header: BatchHeader | undefined,
    mayWait: boolean,
  ): Promise<AppendResult> | undefined {
    const { producer, matchOffset, writerSeq } = request
    const { nextOffset } = this.#host.stream
    const verdict = this.#judge(request, header)
    if (verdict?.kind === 'repeat') return this.#repeat(verdict, header)
    if (verdict?.kind === 'fenced') {
      const { producerEpoch } = verdict
      const message = `producer ${producer?.id ?? header?.producerId} has been replaced by one in epoch ${producerEpoch}`
      return this.#refuse('fenced', message, { producerEpoch })
    }
    if (this.#closingSlot !== undefined) {
      const onlyCloses = !producer && !header && !request.records?.length
      return onlyCloses ? this.#repeat({}, undefined) : this.#refuse('closed', 'it is closed')
    }
    if (verdict?.kind === 'gap') {
      const { expectedSeq, receivedSeq } = verdict
      this.#early ??= new EarlyArrivals(this.#clock)
      if (producer && mayWait && receivedSeq - expectedSeq <= seqAheadMax && !this.#early.full) {
        return this.#early.hold(producer, () => this.append(request, false))
      }
      const message = `producer ${producer?.id ?? header?.producerId} sent sequence ${receivedSeq}, but ${expectedSeq} is next`
      return this.#refuse('sequence_gap', message, verdict)
    }
    if (matchOffset !== undefined && matchOffset !== nextOffset) {
      return this.#refuse('match_failed', `it ends at ${nextOffset}, not at ${matchOffset}`)
    }
    if (writerSeq !== undefined && this.#writerSeq !== undefined && writerSeq <= this.#writerSeq) {
      return this.#refuse(
        'conflict',
        `the sequence "${writerSeq}" does not sort after "${this.#writerSeq}"`,
      )
    }
    return undefined
  }

  #judge({ producer }: AppendRequest, header: BatchHeader | undefined): Verdict | undefined {
    if (!producer && !(header && header.producerId >= 0)) return undefined
    this.#producers ??= new Producers(this.#state)
    return producer ? this.#producers.judge(producer) : header && this.#producers.judgeKafka(header)
  }

  #assign(request: AppendRequest, header: BatchHeader | undefined): Promise<AppendResult> {
    const { records = [], producer, writerSeq, close = false } = request
    const { stream, name } = this.#host
    const offset = stream.nextOffset
    const timeMs = Math.max(this.#clock.now(), this.#lastTimeMs)
    const count = header?.count ?? records.length
    const batch = request.batch ?? (count > 0 ? encodeBatch(records, timeMs) : noBatch)
    if (count > 0) placeBatch(batch, { baseOffset: offset, epoch: stream.epoch })

    let patch: Record<string, unknown> | undefined
    if (producer) patch = this.#producers?.accept(producer, { offset, timeMs })
    else if (header && header.producerId >= 0)
      patch = this.#producers?.acceptKafka(header, { offset, timeMs })
    if (writerSeq !== undefined) patch = { ...patch, seq: writerSeq }
    if (close) patch = { ...patch, closed: true }
    stream.append({ batch, count, timeMs, recordTimeMs: header?.maxTimestampMs ?? timeMs, patch })

    this.#lastTimeMs = timeMs
    this.#writerSeq = writerSeq ?? this.#writerSeq
    if (close) this.#closingSlot = stream.lastSlot
    const result: AppendResult = {
      duplicate: false,
      startOffset: offset,
      nextOffset: offset + count,
      timestampMs: timeMs,
      closed: close,
      producerSeq: producer?.seq,
    }
    const answer = stream.durable().then(
      () => result,
      (error) => Promise.reject(outcomeUnknown({ topic: name }, error)),
    )
    this.#host.onAppend(batch.length)
    if (producer) this.#early?.advance(producer)
    return answer
  }

  async #repeat(
    { seq, offset }: { seq?: number; offset?: number },
    header: BatchHeader | undefined,
  ): Promise<AppendResult> {
    const { stream, name } = this.#host
    const result: AppendResult = {
      duplicate: true,
      startOffset: offset,
      nextOffset: offset === undefined ? stream.nextOffset : offset + (header?.count ?? 0),
      timestampMs: this.#lastTimeMs,
      closed: this.#closingSlot !== undefined,
      producerSeq: seq,
    }
    await this.#settle().catch((error) => Promise.reject(outcomeUnknown({ topic: name }, error)))
    return result
  }

  async #refuse(code: ErrorCode, reason: string, details?: ErrorDetails): Promise<never> {
    const { stream, name } = this.#host
    const endOffset = stream.nextOffset
    await this.#settle().catch((error) => Promise.reject(nothingWritten(name, error)))
    throw new PicoError(code, named`${{ topic: name }}: ${reason}`, { ...details, endOffset })
  }

  async #settle(): Promise<void> {
    await Promise.all([this.#host.stream.durable(), this.#host.confirm()])
  }
}
