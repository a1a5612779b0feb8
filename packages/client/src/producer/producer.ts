import { allocateBytes, appendLimits } from '@picomq/protocol'
import { ClientError, withOutcome } from '../errors.js'
import { bytesOf, checkWhole, exactOffsetOf, exactPositionOf, recordOf } from '../inputs.js'
import type { Bytes, CallOptions, FollowOptions, NewRecord } from '../options.js'
import { abortable, checkAbort } from '../signals.js'
import type { Topic } from '../topic.js'
import { Batch, sizeOf } from './batch.js'
import { Claim } from './claim.js'
import { Pipeline } from './pipeline.js'

export interface ProducerOptions extends FollowOptions {
  /** By default the producer takes the next epoch, which stops any earlier holder of the id. */
  readonly epoch?: number
  /** How long a batch with room waits for more records. Default 1. */
  readonly lingerMs?: number
  /** Default 1,000. */
  readonly batchRecordsMax?: number
  /** Default 1 MiB. A larger record travels alone. */
  readonly batchBytesMax?: number
  /** Requests at a time. Default 5. */
  readonly inFlightMax?: number
  /** With more than this unconfirmed, `send` waits. Default 32 MiB. */
  readonly bufferBytesMax?: number
  /** How long it retries without progress before it fails for good. Default 120,000. */
  readonly retryBudgetMs?: number
}

export interface Durable {
  /** Unknown if the answer to the attempt that stored it was lost. */
  readonly position: string | undefined
}

export interface Pending {
  /** Resolves once the record is durable. On failure, `outcomeUnknown` speaks of this record. */
  durable(): Promise<Durable>
}

/** Stores each record exactly once, in the order of the calls. After a failure it takes no more. */
export class Producer {
  readonly #topic: Topic
  readonly #pipeline: Pipeline
  readonly #lingerMs: number
  readonly #batchRecordsMax: number
  readonly #batchBytesMax: number
  readonly #bufferBytesMax: number
  #bufferedBytes = 0
  /** Senders that wait for room. */
  #waiting: (() => void)[] = []
  /** Runs while the newest batch waits for more records. */
  #linger: ReturnType<typeof setTimeout> | undefined
  #closed = false

  constructor(topic: Topic, id: string, options: ProducerOptions) {
    const { epoch, lingerMs = 1, batchRecordsMax = 1000, inFlightMax = 5 } = options
    if (!/^[!-~]([ -~]*[!-~])?$/.test(id)) {
      throw new ClientError(
        'bad_request',
        `producer id ${JSON.stringify(id)} is not printable ASCII`,
      )
    }
    if (epoch !== undefined) checkWhole('epoch', epoch, 0)
    this.#topic = topic
    this.#lingerMs = lingerMs
    checkWhole('batchRecordsMax', batchRecordsMax, 1)
    this.#batchRecordsMax = Math.min(batchRecordsMax, appendLimits.recordsMax)
    this.#batchBytesMax = checkWhole('batchBytesMax', options.batchBytesMax ?? 1 << 20, 1)
    this.#bufferBytesMax = checkWhole('bufferBytesMax', options.bufferBytesMax ?? 32 << 20, 1)
    this.#pipeline = new Pipeline({
      claim: new Claim(topic, id, options),
      backoff: topic.http.backoff(options.retryBudgetMs ?? 120_000),
      inFlightMax: checkWhole('inFlightMax', inFlightMax, 1),
      signal: options.signal,
      isDue: () => this.#linger === undefined,
      onDone: (batch) => this.#release(batch),
    })
  }

  /**
   * Queues a copy of the record at once, and resolves when there is room for another: awaiting it
   * is what bounds memory. `durable` can be called on the promise or on its value.
   */
  send(record: NewRecord, { signal }: CallOptions = {}): Promise<Pending> & Pending {
    const sent = this.#send(record, signal)
    return Object.assign(sent, { durable: () => sent.then((pending) => pending.durable()) })
  }

  sendDurable(record: NewRecord, options: CallOptions = {}): Promise<Durable> {
    return abortable(this.send(record, options).durable(), options.signal)
  }

  /** Resolves once every record sent so far is durable. */
  async flush({ signal }: CallOptions = {}): Promise<void> {
    const newest = this.#pipeline.queue.at(-1)
    this.#stopLingering()
    // The producer's own failure says more than that of its newest batch.
    await abortable(newest?.stored.catch(() => {}) ?? Promise.resolve(), signal)
    if (this.#pipeline.failure) throw this.#pipeline.failure
  }

  /** Flushes, and takes no more records. The topic stays open. */
  close(options: CallOptions = {}): Promise<void> {
    this.#closed = true
    return this.flush(options)
  }

  async #send(given: NewRecord, signal: AbortSignal | undefined): Promise<Pending> {
    if (this.#pipeline.failure) throw withOutcome(this.#pipeline.failure, false)
    if (this.#closed) throw new ClientError('closed', 'the producer is closed')
    checkAbort(signal)
    const record = recordOf(given, copyOf)
    const size = sizeOf(record)
    const batch = this.#batchFor(size)
    const index = batch.records.push(record) - 1
    batch.bytes += size
    this.#bufferedBytes += size
    batch.sealed = index + 1 >= this.#batchRecordsMax || batch.bytes >= this.#batchBytesMax
    this.#pipeline.pump()
    if (this.#bufferedBytes > this.#bufferBytesMax) {
      this.#stopLingering()
      await abortable(new Promise<void>((wake) => this.#waiting.push(wake)), signal)
    }
    return { durable: () => this.#durable(batch, index) }
  }

  async #durable(batch: Batch, index: number): Promise<Durable> {
    const result = await batch.stored
    if (result?.start === undefined) return { position: undefined }
    // Durable Streams makes one record of a batch that is not JSON.
    const next = exactPositionOf(result.next)
    const offset = Math.min(exactOffsetOf(result.start) + index, next.offset - 1)
    return { position: this.#topic.dialect.positionOf(offset, next.tag) }
  }

  #batchFor(size: number): Batch {
    const newest = this.#pipeline.queue.at(-1)
    if (newest && !newest.sealed && newest.bytes + size <= this.#batchBytesMax) return newest
    if (newest) newest.sealed = true
    const batch = new Batch()
    this.#pipeline.queue.push(batch)
    clearTimeout(this.#linger)
    this.#linger = setTimeout(() => this.#stopLingering(), this.#lingerMs)
    return batch
  }

  #stopLingering(): void {
    clearTimeout(this.#linger)
    this.#linger = undefined
    this.#pipeline.pump()
  }

  #release(batch: Batch): void {
    this.#bufferedBytes -= batch.bytes
    // A caller may keep its `Pending` for long, and with it the batch.
    batch.payload = undefined
    batch.records = []
    if (this.#bufferedBytes === 0) clearTimeout(this.#linger)
    if (this.#bufferedBytes > this.#bufferBytesMax) return
    for (const wake of this.#waiting.splice(0)) wake()
  }
}

/** The caller may reuse its buffer as soon as `send` returns. */
function copyOf(given: Bytes): Uint8Array {
  const bytes = bytesOf(given)
  if (bytes !== given) return bytes
  const copy = allocateBytes(bytes.length)
  copy.set(bytes)
  return copy
}
