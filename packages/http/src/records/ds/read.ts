import { PicoError } from '@picomq/common'
import { dsHeaders, formatDsOffset } from '@picomq/protocol'
import type { Exchange, ResponseHeaders } from '../../exchange/exchange.js'
import { oneOf } from '../../exchange/values.js'
import type { Services } from '../frontend.js'
import { refuseForeignPosition } from '../other-protocol.js'
import { answerPage, eventStreamHeaders } from '../read/answer.js'
import { nextCursor } from '../read/cursor.js'
import { isEmpty } from '../read/reads.js'
import type { Position, Span } from '../read/slice.js'
import { openPartition } from '../topics.js'
import { eventsFormat, isBinary } from './events.js'
import { formatOf, offsetOf } from './messages.js'

const pageBytes = 1024 * 1024

export async function read(exchange: Exchange, { reads }: Services): Promise<void> {
  refuseForeignPosition(exchange)
  const liveText = exchange.query('live')
  const live = liveText === undefined ? undefined : oneOf('?live=', liveText, ['long-poll', 'sse'])
  const resumeAt = live === 'sse' && exchange.header('last-event-id')
  const offset = resumeAt ? offsetOf('last-event-id', resumeAt) : positionOf(exchange, live)
  const reader = await openPartition(exchange, 'read')
  const { contentType } = reader.topic

  const headers = (span: Span): ResponseHeaders => ({
    [dsHeaders.nextOffset]: formatDsOffset(span.nextOffset),
    ...(span.upToDate && { [dsHeaders.upToDate]: 'true' }),
    ...(span.closed && { [dsHeaders.closed]: 'true' }),
    ...(live && !span.closed && { [dsHeaders.cursor]: nextCursor(exchange) }),
  })
  if (live === 'sse') {
    exchange.operation = 'sse'
    const encoding = isBinary(contentType) && { [dsHeaders.sseDataEncoding]: 'base64' }
    return reads.events(exchange, reader, {
      offset,
      format: eventsFormat(reads.slicer, reader, nextCursor(exchange)),
      head: (first) =>
        resumeAt && first.closed && isEmpty(first)
          ? [204, { ...headers(first), 'cache-control': 'no-store' }]
          : [200, { ...eventStreamHeaders(reads, reader), ...encoding }],
    })
  }
  return answerPage(exchange, reads, reader, {
    offset,
    maxBytes: pageBytes,
    longPoll: live === 'long-poll',
    format: formatOf(contentType),
    contentType,
    // The protocol asks clients not to create a stream again at the URL of a deleted one.
    stableUrl: true,
    headers,
  })
}

function positionOf(exchange: Exchange, live: string | undefined): Position {
  const text = exchange.query('offset')
  if (text === undefined && live) {
    throw new PicoError('bad_request', `live=${live} needs ?offset=, such as -1 or now`)
  }
  if (text === undefined || text === '-1') return 'start'
  return text === 'now' ? 'end' : offsetOf('?offset=', text)
}
