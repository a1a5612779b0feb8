import { hasCode } from '@picomq/common'
import type { Gateway, PartitionReader } from '@picomq/server'
import type { Exchange, ResponseHeaders } from '../../exchange/exchange.js'
import type { Outbox } from '../../exchange/outbox.js'
import type { AppOptions } from '../../options.js'
import type { Feed } from './feed.js'
import { Followers } from './followers.js'
import { Pacer } from './pacer.js'
import { type Position, type Slice, type SliceRequest, Slicer, type Span } from './slice.js'

/** A way to write records as bytes. */
export interface Format {
  /** Formats with one name give the same bytes, so that live readers can share them. */
  readonly name: string
  encode(slice: Slice): Uint8Array | Promise<Uint8Array>
}

export interface Encoded {
  readonly span: Span
  readonly body: Uint8Array
}

export interface EventsRequest {
  readonly offset: Position
  /** Gives whole events, the last of which says where the reader is. */
  readonly format: Format
  /** The status and headers, given the first events. With `204` nothing more is sent. */
  head(first: Span): [status: number, headers: ResponseHeaders]
}

type ReadOptions = Pick<
  AppOptions,
  'longPollTimeoutMs' | 'sseMaxDurationMs' | 'maxChunkBytes' | 'eventsObserver'
> & { readonly gateway: Gateway }

export const keepAliveIntervalMs = 15_000
/** Left to itself, an `EventSource` waits 3 s before it comes back. */
const comeBackSoon = Buffer.from('retry: 100\n\n')
const keepAliveComment = Buffer.from(':\n\n')

/** The three ways to read a partition, for either protocol. */
export class Reads {
  readonly slicer = new Slicer()
  readonly #options: ReadOptions
  readonly #outbox: Outbox
  readonly #followers: Followers
  readonly #pacer = new Pacer()

  constructor(options: ReadOptions, outbox: Outbox) {
    this.#options = options
    this.#outbox = outbox
    this.#followers = new Followers(options.gateway.stopping)
  }

  get authRequired(): boolean {
    return this.#options.gateway.authRequired
  }

  page(reader: PartitionReader, request: SliceRequest, format: Format): Promise<Encoded> {
    return this.#outbox.withRoom(request.maxBytes, async (maxBytes) => {
      const slice = await this.slicer.read(reader, { ...request, maxBytes })
      return { span: slice.span, body: await format.encode(slice) }
    })
  }

  /** Like `page`, but waits for a record. The page is empty if none came in time, or none will. */
  longPoll(
    exchange: Exchange,
    reader: PartitionReader,
    request: SliceRequest,
    format: Format,
  ): Promise<Encoded> {
    const durationMs = this.#options.longPollTimeoutMs
    return this.#followers.follow(exchange, { reader, durationMs }, async (watch, feed) => {
      let page = await this.#shared(feed, reader, request, format)
      while (isEmpty(page.span) && !page.span.closed) {
        await watch.news()
        if (watch.ended) break
        page = await this.#shared(feed, reader, { ...request, offset: page.span.offset }, format)
      }
      await this.#pacer.turn(page.body.length)
      return page
    })
  }

  /** Sends a page that `page` or `longPoll` gave. */
  async send(exchange: Exchange, headers: ResponseHeaders, page: Encoded): Promise<void> {
    exchange.records = page.span.nextOffset - page.span.offset
    exchange.bytes = page.body.length
    if (page.body.length <= this.#options.maxChunkBytes) {
      return exchange.send(200, headers, page.body)
    }
    headers['content-length'] = page.body.length
    exchange.begin(200, headers)
    await this.#outbox.write(exchange.response, page.body)
    exchange.response.end()
  }

  /** Streams server-sent events, until the partition's end or the read's. */
  events(exchange: Exchange, reader: PartitionReader, request: EventsRequest): Promise<void> {
    const durationMs = this.#options.sseMaxDurationMs
    return this.#followers.follow(exchange, { reader, durationMs }, async (watch, feed) => {
      let keepAliveDue = false
      const keepAlive = setInterval(() => {
        keepAliveDue = true
        watch.wake()
      }, keepAliveIntervalMs)
      const maxBytes = this.#options.maxChunkBytes

      // It gives back the span alone, so that an idle reader keeps no records in memory.
      const sendFrom = async (offset: Position): Promise<Span> => {
        const page = await this.#shared(feed, reader, { offset, maxBytes }, request.format)
        const { body, span } = page
        const first = !exchange.response.headersSent
        if (first) exchange.begin(...request.head(span))
        if (exchange.response.statusCode === 204) return span
        const hasNews = first || span.closed || !isEmpty(span)
        if (!hasNews && !keepAliveDue) return span

        keepAliveDue = false
        const records = span.nextOffset - span.offset
        exchange.records += records
        exchange.bytes += hasNews ? body.length : 0
        this.#options.eventsObserver?.(exchange.protocol, records, body.length)
        await this.#pacer.turn(body.length)
        await this.#outbox.write(exchange.response, hasNews ? body : keepAliveComment)
        return span
      }
      try {
        for (let span = await sendFrom(request.offset); !span.closed; ) {
          if (span.upToDate) await watch.news()
          if (watch.ended) {
            await this.#outbox.write(exchange.response, comeBackSoon)
            break
          }
          span = await sendFrom(span.nextOffset)
        }
      } catch (error) {
        // The reader reconnects, and that request is told what has become of the stream.
        const passing = hasCode(error, 'not_found', 'gone', 'trimmed', 'unavailable', 'not_owner')
        if (!passing || !exchange.response.headersSent) throw error
      } finally {
        clearInterval(keepAlive)
      }
      await this.#pacer.turn(0)
      exchange.response.end()
    })
  }

  #shared(
    feed: Feed,
    reader: PartitionReader,
    request: SliceRequest,
    format: Format,
  ): Promise<Encoded> {
    const key = `${format.name}/${request.offset}/${request.maxBytes}/${request.maxRecords}`
    return feed.share(key, () => this.page(reader, request, format))
  }
}

export function isEmpty(span: Span): boolean {
  return span.nextOffset === span.offset
}
