import { allocateBytes, appendLimits } from '@picomq/protocol'
import { asClientError, ClientError, isTransient, withOutcome } from '../errors.js'
import type { Backoff } from '../http/backoff.js'
import type { Reply } from '../http/requester.js'
import {
  bytesOf,
  checkOptions,
  checkWhole,
  exactOffsetOf,
  exactPositionOf,
  type PlacedRecord,
} from '../inputs.js'
import type { Bytes, CallOptions, FollowOptions, NewRecord, SendOptions } from '../options.js'
import { checkSamePartition, ownPartitionOf } from '../partitioning.js'
import type { StreamInfo } from '../results.js'
import { abortable, checkAbort } from '../signals.js'
import type { Topic } from '../topic.js'
import { type Batch, sizeOf } from './batch.js'
import { Claim } from './claim.js'
import { type BatchLimits, Lane, type Ticket } from './lane.js'

const producerKeys =
  'epoch lingerMs batchRecordsMax batchBytesMax inFlightMax bufferBytesMax retryBudgetMs partition topicId signal'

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
  /** If the producer chose it among several. */
  readonly partition?: number
}

export interface Pending {
  /** Resolves once the record is durable. On failure, `outcomeUnknown` speaks of this record. */
  durable(): Promise<Durable>
}

type ToRecord<Given> = (
  given: Given,
  key: Bytes | undefined,
  convert: typeof bytesOf,
) => PlacedRecord

type Placed = Ticket & { readonly partition: number }

/**
 * Stores each record exactly once, and those of one partition in the order of the calls. After a
 * failure it takes no more.
 */
export class Producer<Given = NewRecord> {
  readonly #topic: Topic
  readonly #id: string
  readonly #options: ProducerOptions
  readonly #toRecord: ToRecord<Given>
  readonly #limits: BatchLimits & { inFlightMax: number; bufferBytesMax: number }
  readonly #lanes = new Map<number, Lane>()
  #info: StreamInfo | undefined
  /** Until the topic's partitions are known, each record waits here for its turn to be placed. */
  readonly #early: (() => void)[] = []
  #learning: Promise<void> | undefined
  #failure: ClientError | undefined
  #turn = Math.floor(Math.random() * 2 ** 20)
  #bufferedBytes = 0
  /** Senders that wait for room. */
  #waiting: (() => void)[] = []
  #closed = false

  constructor(topic: Topic, id: string, options: ProducerOptions, toRecord: ToRecord<Given>) {
    checkOptions('a producer', options, producerKeys)
    const { epoch, lingerMs = 1, batchRecordsMax = 1000, inFlightMax = 5 } = options
    if (typeof id !== 'string' || !/^[!-~]([ -~]*[!-~])?$/.test(id)) {
      const message = `producer id ${JSON.stringify(id)} is not printable ASCII`
      throw new ClientError('bad_request', message)
    }
    if (epoch !== undefined) checkWhole('epoch', epoch, 0)
    this.#topic = topic
    this.#id = id
    this.#options = options
    this.#toRecord = toRecord
    this.#limits = {
      lingerMs,
      batchRecordsMax: Math.min(
        checkWhole('batchRecordsMax', batchRecordsMax, 1),
        appendLimits.recordsMax,
      ),
      batchBytesMax: checkWhole('batchBytesMax', options.batchBytesMax ?? 1 << 20, 1),
      bufferBytesMax: checkWhole('bufferBytesMax', options.bufferBytesMax ?? 32 << 20, 1),
      inFlightMax: checkWhole('inFlightMax', inFlightMax, 1),
    }
  }

  /**
   * Queues a copy of the record at once, and resolves when there is room for another: awaiting it
   * is what bounds memory. `durable` can be called on the promise or on its value.
   */
  send(record: Given, options?: SendOptions): Promise<Pending> & Pending {
    const sent = this.#send(record, options)
    return Object.assign(sent, { durable: () => sent.then((pending) => pending.durable()) })
  }

  sendDurable(record: Given, options?: SendOptions): Promise<Durable> {
    return abortable(this.send(record, options).durable(), options?.signal)
  }

  /** Resolves once every record sent so far is durable. */
  async flush({ signal }: CallOptions = {}): Promise<void> {
    await abortable(this.#flush(), signal)
    if (this.#failure) throw this.#failure
  }

  /** Flushes, and takes no more records. The topic stays open. */
  close(options: CallOptions = {}): Promise<void> {
    this.#closed = true
    return this.flush(options)
  }

  async #flush(): Promise<void> {
    if (!this.#info) await this.#learning
    await Promise.all([...this.#lanes.values()].map((lane) => lane.flush()))
  }

  async #send(given: Given, options: SendOptions | undefined): Promise<Pending> {
    if (options !== undefined) checkOptions('send', options, 'key signal')
    if (this.#failure) throw withOutcome(this.#failure, false)
    if (this.#closed) throw new ClientError('closed', 'the producer is closed')
    checkAbort(options?.signal)
    const record = this.#toRecord(given, options?.key, copyOf)
    const size = sizeOf(record)
    const placed = this.#info ? this.#place(record, size) : this.#placeLater(record, size)
    this.#bufferedBytes += size
    if (this.#bufferedBytes > this.#limits.bufferBytesMax) {
      void this.#flush()
      await abortable(new Promise<void>((wake) => this.#waiting.push(wake)), options?.signal)
    }
    return { durable: () => this.#durable(placed) }
  }

  #place(record: PlacedRecord, size: number): Placed {
    const { partitions } = this.#info as StreamInfo
    const named = this.#options.partition
    if (named !== undefined) checkSamePartition(record, named)
    const partition = named ?? ownPartitionOf(record, partitions) ?? this.#turn++ % partitions
    const { batch, index } = (this.#lanes.get(partition) ?? this.#open(partition)).add(record, size)
    return { batch, index, partition }
  }

  #placeLater(record: PlacedRecord, size: number): Promise<Placed> {
    this.#learning ??= this.#learn()
    const placed = new Promise<Placed>((resolve, reject) => {
      this.#early.push(() => {
        try {
          if (this.#failure) throw this.#failure
          resolve(this.#place(record, size))
        } catch (error) {
          this.#failure ??= withOutcome(asClientError(error, 'server'), false)
          this.#free(size)
          reject(this.#failure)
        }
      })
    })
    // A caller may leave it to `flush` to report a failure.
    placed.catch(() => {})
    return placed
  }

  async #learn(): Promise<void> {
    const topic = this.#topic
    const { signal } = this.#options
    const backoff = this.#backoff()
    const head = (): Promise<Reply> => topic.http.sendOnce(topic.call('HEAD', this.#options))
    while (!this.#info && !this.#failure) {
      try {
        this.#info = topic.infoOf(await topic.creatingIfMissing(head, signal))
      } catch (thrown) {
        const error = asClientError(thrown, 'server')
        if (isTransient(error) && (await backoff.wait(error, signal))) continue
        this.#failure = withOutcome(error, false)
      }
    }
    for (const place of this.#early.splice(0)) place()
  }

  #open(partition: number): Lane {
    const { id, contentType, partitions } = this.#info as StreamInfo
    const { epoch, topicId = id, signal } = this.#options
    // With none named, the node says so if a topic of one partition has grown.
    const named = partitions > 1 ? partition : this.#options.partition
    const target = { partition: named, epoch, topicId, contentType, signal }
    const lane: Lane = new Lane(this.#limits, {
      claim: new Claim(this.#topic, this.#id, target),
      backoff: this.#backoff(),
      inFlightMax: this.#limits.inFlightMax,
      signal,
      onDone: (batch) => {
        this.#failure ??= lane.failure
        this.#release(batch)
      },
    })
    this.#lanes.set(partition, lane)
    return lane
  }

  #backoff(): Backoff {
    return this.#topic.http.backoff(this.#options.retryBudgetMs ?? 120_000)
  }

  async #durable(placed: Placed | Promise<Placed>): Promise<Durable> {
    const { batch, index, partition } = placed instanceof Promise ? await placed : placed
    const result = await batch.stored
    const chosen = this.#options.partition === undefined &&
      this.#info?.partitions !== 1 && { partition }
    if (result?.start === undefined) return { position: undefined, ...chosen }
    // Durable Streams makes one record of a batch that is not JSON.
    const next = exactPositionOf(result.next)
    const offset = Math.min(exactOffsetOf(result.start) + index, next.offset - 1)
    return { position: this.#topic.dialect.positionOf(offset, next.tag), ...chosen }
  }

  #release(batch: Batch): void {
    // A caller may keep its `Pending` for long, and with it the batch.
    batch.payload = undefined
    batch.records = []
    this.#free(batch.bytes)
  }

  #free(bytes: number): void {
    this.#bufferedBytes -= bytes
    if (this.#bufferedBytes > this.#limits.bufferBytesMax) return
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
