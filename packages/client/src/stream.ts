import { picoHeaders, topicTagOf } from '@picomq/protocol'
import { requiredHeader } from './dialects/dialect.js'
import { picoDialect, picoPositionOf } from './dialects/pico.js'
import { ClientError } from './errors.js'
import { bytesOf, exactOffsetOf, exactPositionOf, recordsOf } from './inputs.js'
import type {
  AppendOptions,
  CallOptions,
  CreateOptions,
  FollowOptions,
  NewRecord,
  PartitionOptions,
  ProducerStamp,
  ReadOptions,
} from './options.js'
import { Producer, type ProducerOptions } from './producer/producer.js'
import { readPage, readPages } from './reading.js'
import type {
  AppendResult,
  CreateResult,
  Page,
  PartitionInfo,
  StreamEvent,
  StreamInfo,
  StreamRecord,
} from './results.js'
import { checkAbort } from './signals.js'
import { Topic } from './topic.js'

/** A handle on a topic, which need not exist yet. */
export class Stream {
  readonly name: string
  readonly #topic: Topic
  #contentType: string | undefined

  constructor(topic: Topic) {
    this.name = topic.name
    this.#topic = topic
  }

  /** Succeeds if the topic is there with the same settings, and fails with `conflict` on others. */
  async create(options: CreateOptions = {}): Promise<CreateResult> {
    const topic = this.#topic
    const names = topic.dialect.headers
    const headers = {
      'content-type': options.contentType,
      [names.partitions]: options.partitions,
      [names.ttl]: options.ttlSeconds,
      [names.expiresAt]: timeOf(options.expiresAt),
      [names.retentionMs]: options.retentionMs,
      [names.retentionBytes]: options.retentionBytes,
      [names.schema]: options.schema && encodeURI(options.schema),
      [names.schemaValidate]: options.schemaValidate,
      [names.closed]: options.closed,
    }
    const body = options.body === undefined ? undefined : bytesOf(options.body)
    const call = topic.call('PUT', { signal: options.signal }, { headers, body, idempotent: true })
    const reply = await topic.http.send(call)
    const info = topic.infoOf(reply)
    this.#contentType = info.contentType
    return { ...info, created: reply.status === 201 }
  }

  head(options: PartitionOptions & { readonly partition: number }): Promise<PartitionInfo>
  head(options?: PartitionOptions): Promise<StreamInfo>
  head(options: PartitionOptions = {}): Promise<StreamInfo> {
    return this.#topic.head(options)
  }

  /**
   * Stores all of the records or none, and resolves once they are durable. It is sent again only
   * when nothing can have been written; to ride out lost replies too, use a `producer`.
   */
  append(
    records: NewRecord | readonly NewRecord[],
    options: AppendOptions = {},
  ): Promise<AppendResult> {
    return this.#append(records, undefined, options)
  }

  /** An append that is stored once however often it is sent, for callers who keep the numbers. */
  appendAs(
    records: NewRecord | readonly NewRecord[],
    stamp: ProducerStamp,
    options: AppendOptions = {},
  ): Promise<AppendResult> {
    return this.#append(records, stamp, options)
  }

  /** Takes a producer's epoch and stores nothing. Fails with `stale_epoch` if a higher one has it. */
  async claim(stamp: ProducerStamp, options: FollowOptions = {}): Promise<void> {
    const topic = new Topic(this.name, this.#topic.http, picoDialect)
    const headers = { ...topic.stampHeaders(stamp), [picoHeaders.producerClaim]: true }
    await topic.http.send(topic.call('POST', options, { headers, idempotent: true }))
  }

  /** A writer that batches, pipelines and stores each record exactly once, in order. */
  producer(id: string, options: ProducerOptions = {}): Producer {
    return new Producer(this.#topic, id, options)
  }

  /** One page. With `live` it waits for a record, and is empty if the node's wait runs out. */
  read(from = 'beginning', options: ReadOptions = {}): Promise<Page> {
    return readPage(this.#topic, from, options)
  }

  /** Pages up to the end, or with `live` until the topic is closed. A page may be empty. */
  pages(from = 'beginning', options: ReadOptions = {}): AsyncGenerator<Page, void> {
    return readPages(this.#topic, from, options)
  }

  /** Records up to the end, or with `live` until the topic is closed. */
  async *records(
    from = 'beginning',
    options: ReadOptions = {},
  ): AsyncGenerator<StreamRecord, void> {
    for await (const page of this.pages(from, options)) {
      for (const record of page.records) {
        checkAbort(options.signal)
        yield record
      }
    }
  }

  /** Follows the topic over server-sent events until it is closed, reconnecting as needed. */
  async *subscribe(
    from = 'beginning',
    options: FollowOptions = {},
  ): AsyncGenerator<StreamEvent, void> {
    const { subscribe } = await import('./subscribing.js')
    yield* subscribe(this.#topic, from, options)
  }

  /** Drops the records before `position`, and gives the new start. */
  async trim(position: string, options: FollowOptions = {}): Promise<string> {
    // Durable Streams cannot trim, but every node speaks both protocols.
    const { http, dialect } = this.#topic
    const headers = { [picoHeaders.trimSeq]: picoPositionOf(exactPositionOf(position)) }
    const topic = new Topic(this.name, http, picoDialect)
    const reply = await http.send(topic.call('POST', options, { headers, idempotent: true }))
    const id = reply.header(picoHeaders.topicId)
    return dialect.positionOf(
      Number(requiredHeader(reply, picoHeaders.startSeq)),
      id && topicTagOf(id),
    )
  }

  /** Ends the topic, or one partition, for good. Its records stay. */
  async close(options: PartitionOptions = {}): Promise<void> {
    const topic = this.#topic
    const headers = { [topic.dialect.headers.closed]: true }
    await topic.http.send(topic.call('POST', options, { headers, idempotent: true }))
  }

  /** Not sent again after a lost reply, since by then the name could be another topic's. */
  async delete({ signal }: CallOptions = {}): Promise<void> {
    this.#contentType = undefined
    await this.#topic.http.send(this.#topic.call('DELETE', { signal }))
  }

  async #append(
    given: NewRecord | readonly NewRecord[],
    stamp: ProducerStamp | undefined,
    options: AppendOptions,
  ): Promise<AppendResult> {
    const topic = this.#topic
    const { dialect } = topic
    const records = recordsOf(given)
    const headers = {
      ...(stamp && topic.stampHeaders(stamp)),
      [dialect.headers.closed]: options.close,
    }
    if (options.match !== undefined) {
      if (!dialect.headers.match)
        throw new ClientError('unsupported', 'match needs the Pico protocol')
      Object.assign(headers, { [dialect.headers.match]: exactOffsetOf(options.match) })
    }
    if (dialect.typed) this.#contentType ??= (await topic.head(options)).contentType
    try {
      const payload = dialect.encode(records, this.#contentType ?? '')
      const call = {
        ...topic.appendCall(payload, options, headers),
        idempotent: stamp !== undefined,
      }
      return dialect.appended(await topic.http.send(call), payload.count)
    } catch (error) {
      // The topic may have been created again with another type.
      this.#contentType = undefined
      throw error
    }
  }
}

function timeOf(given: CreateOptions['expiresAt']): string | undefined {
  if (given === undefined || typeof given === 'string') return given
  const time = new Date(given)
  if (Number.isNaN(time.getTime())) throw new ClientError('bad_request', 'expiresAt is not a time')
  return time.toISOString()
}
