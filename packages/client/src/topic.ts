import { pathOf, picoHeaders, topicTagOf } from '@picomq/protocol'
import { type Dialect, numberHeader, type Payload, requiredHeader } from './dialects/dialect.js'
import type { Call, HeaderValues, Requester } from './http/requester.js'
import type { ReplyHead } from './http/transport.js'
import type { FollowOptions, PartitionOptions, ProducerStamp } from './options.js'
import type { StreamInfo } from './results.js'

/** The requests about one topic that reads, appends and producers share. */
export class Topic {
  readonly name: string
  readonly http: Requester
  readonly dialect: Dialect
  readonly #path: string

  constructor(name: string, http: Requester, dialect: Dialect) {
    this.name = name
    this.http = http
    this.dialect = dialect
    this.#path = dialect.mount + pathOf(name)
  }

  call(method: string, options: FollowOptions, rest: Partial<Call> = {}): Call {
    const { partition, topicId, signal } = options
    return {
      method,
      path: this.#path,
      subject: partition ? `partition ${partition} of ${this.name}` : `topic ${this.name}`,
      route: `${partition ?? 0}${this.name}`,
      signal,
      ...rest,
      query: { ...rest.query, partition, topic_id: topicId },
    }
  }

  appendCall(payload: Payload, options: FollowOptions, headers: HeaderValues): Call {
    const { body, contentType } = payload
    return this.call('POST', options, {
      body,
      headers: { ...headers, 'content-type': contentType },
    })
  }

  stampHeaders({ id, epoch, seq }: ProducerStamp): HeaderValues {
    const names = this.dialect.headers
    return { [names.producerId]: id, [names.producerEpoch]: epoch, [names.producerSeq]: seq }
  }

  async head({ partition, signal }: PartitionOptions, live = false): Promise<StreamInfo> {
    const call = this.call('HEAD', { partition, signal }, { idempotent: true, live })
    return this.infoOf(await this.http.send(call))
  }

  infoOf(reply: ReplyHead): StreamInfo {
    const names = this.dialect.headers
    const id = requiredHeader(reply, picoHeaders.topicId)
    const next = reply.header(names.next) ?? null
    const start = numberHeader(reply, picoHeaders.startSeq) ?? 0
    return {
      name: this.name,
      id,
      contentType: reply.header('content-type') ?? 'application/octet-stream',
      partitions: numberHeader(reply, names.partitions) ?? 1,
      closed: reply.header(names.closed) === 'true',
      start: next && this.dialect.positionOf(start, topicTagOf(id)),
      next,
      ttlSeconds: numberHeader(reply, names.ttl) ?? null,
      expiresAt: reply.header(names.expiresAt) ?? null,
      retentionMs: numberHeader(reply, names.retentionMs) ?? null,
      retentionBytes: numberHeader(reply, names.retentionBytes) ?? null,
      schema: decodeURIComponent(reply.header(names.schema) ?? '') || null,
      schemaValidate: reply.header(names.schemaValidate) === 'true',
      kafkaTopic: reply.header(picoHeaders.kafkaTopic) ?? null,
    }
  }
}
