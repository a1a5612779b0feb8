import { named, PicoError } from '@picomq/common'
import {
  type KafkaBatch,
  type KafkaProducer,
  type Producer,
  type ProducerKey,
  type ProducerRow,
  producerIdleMs,
  type ReadTables,
} from '@picomq/metadata'
import type { BatchHeader } from '@picomq/protocol/batch'
import type { Stream } from '@picomq/s3stream'
import type { KafkaProducerStatus } from '../api/partition.js'

/** A stream refuses new producers while it has this many stored, and none that it may forget. */
export const producersMax = 1_000_000
/** A stream with no more than this holds them all in memory, and never asks the database. */
export const producersCachedDefault = 1024

export interface ProducerCacheHost {
  readonly stream: Pick<Stream, 'lastSlot' | 'isFlushed'>
  readonly producersCached: number
  lookUp(key: ProducerKey): Promise<Producer | undefined>
}

/** One producer in memory. It stays there while it is held, and until its last append is flushed. */
export interface HeldProducer {
  readonly key: ProducerKey
  /** It counts appends that are not durable yet. `undefined` if the stream has never seen it. */
  value: Producer | undefined
  /** Until this is set, `value` means nothing. */
  loaded: boolean
  loading: Promise<void> | undefined
  /** The first Kafka batch that it was told to send again. */
  refused?: BatchHeader | undefined
  holders: number
  /** No later slot has changed it. */
  lastSlot: number
}

/** The recent producers of one stream. Any other is a row away, so no cost follows their number. */
export class ProducerCache {
  readonly #host: ProducerCacheHost
  /** The least recently used comes first. */
  readonly #cached = new Map<ProducerKey, HeldProducer>()
  /** Whether a producer that is not here has no row either. */
  #complete: boolean
  #sweepAtSize = 0

  /** `stored` is all of the stream's rows, or `undefined` if those are too many. */
  constructor(host: ProducerCacheHost, stored: readonly ProducerRow[] | undefined) {
    this.#host = host
    this.#complete = stored !== undefined
    for (const { key, value } of stored ?? []) this.#add(key).value = value
  }

  hold(key: ProducerKey): HeldProducer {
    const producer = this.#cached.get(key) ?? this.#add(key)
    producer.holders++
    return producer
  }

  entries(): [ProducerKey, Producer][] {
    return [...this.#cached.values()].flatMap(({ key, value }) => (value ? [[key, value]] : []))
  }

  load(producer: HeldProducer): Promise<void> | undefined {
    if (producer.loaded) return undefined
    producer.loading ??= this.#host
      .lookUp(producer.key)
      .then((value) => void Object.assign(producer, { value, loaded: true }))
      .finally(() => {
        producer.loading = undefined
      })
    return producer.loading
  }

  release(producer: HeldProducer): void {
    producer.lastSlot = this.#host.stream.lastSlot
    if (--producer.holders > 0) return
    this.#cached.delete(producer.key)
    if (producer.value || producer.refused) this.#cached.set(producer.key, producer)
    if (this.#cached.size > this.#sweepAtSize) this.#sweep()
  }

  #add(key: ProducerKey): HeldProducer {
    const loaded = this.#complete
    const producer = { key, value: undefined, loaded, loading: undefined, holders: 0, lastSlot: -1 }
    this.#cached.set(key, producer)
    return producer
  }

  /** It runs each time that the cache has doubled, so that it costs an append a constant. */
  #sweep(): void {
    const { stream, producersCached } = this.#host
    for (const { key, holders, lastSlot } of this.#cached.values()) {
      if (this.#cached.size <= producersCached) break
      if (holders > 0 || !stream.isFlushed(lastSlot)) continue
      this.#cached.delete(key)
      this.#complete = false
    }
    this.#sweepAtSize = 2 * this.#cached.size
  }
}

/** Finds a stored producer. One that is new fails if the stream has no room for it. */
export async function findProducer(
  { producers, streams }: ReadTables,
  {
    topic,
    streamId,
    key,
    nowMs,
  }: { topic: string; streamId: number; key: ProducerKey; nowMs: number },
): Promise<Producer | undefined> {
  const [stored, stream] = await Promise.all([
    producers.pick({ streamId, key }, ['value']),
    streams.pick({ id: streamId }, ['producers']),
  ])
  if (stored || (stream?.producers ?? 0) < producersMax) return stored?.value
  if (await producers.find({ streamId, timeMs: { lte: nowMs - producerIdleMs } })) return undefined
  const message = named`${{ topic }} has had ${producersMax} producers in 24 hours, and takes no new one yet: use an id again, with a higher epoch`
  throw new PicoError('conflict', message)
}

const producersListedMax = 100_000

/** A stream's Kafka producers: its rows, with `recent` laid over them. */
export async function listKafkaProducers(
  { producers }: ReadTables,
  streamId: number,
  recent: readonly [ProducerKey, Producer][],
): Promise<KafkaProducerStatus[]> {
  const rows = await producers.select({ streamId }, { limit: producersListedMax + 1 })
  if (rows.length > producersListedMax) {
    throw new PicoError('too_large', `the partition has over ${producersListedMax} producers`)
  }
  const all = new Map([...rows.map(({ key, value }) => [key, value] as const), ...recent])
  return [...all]
    .filter(([key]) => key.startsWith('k:'))
    .map(([key, value]) => {
      const [, lastTimestamp, producerEpoch, batches] = value as KafkaProducer
      const [firstSeq, count] = batches.at(-1) as KafkaBatch
      const lastSequence = (firstSeq + count - 1) % 2 ** 31
      return { producerId: Number(key.slice(2)), producerEpoch, lastSequence, lastTimestamp }
    })
}
