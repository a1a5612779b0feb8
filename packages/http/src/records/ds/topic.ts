import { hasCode, PicoError } from '@picomq/common'
import { dsHeaders, formatDsOffset, picoHeaders } from '@picomq/protocol'
import type { ForkRequest } from '@picomq/server'
import type { Exchange, ResponseHeaders } from '../../exchange/exchange.js'
import { below, decodePath, mounts } from '../../exchange/target.js'
import { badValue, time } from '../../exchange/values.js'
import type { Services } from '../frontend.js'
import { settingHeaders, settingsOf } from '../settings.js'
import { bodyOfCreate, createTopic, inspectTopic, type TopicState } from '../topics.js'
import { asksToClose, offsetOf, recordsOf } from './messages.js'

export async function create(exchange: Exchange, { relay }: Services): Promise<void> {
  refuseLeadingZero(exchange, dsHeaders.ttl)
  refuseLeadingZero(exchange, dsHeaders.forkSubOffset)
  const settings = settingsOf(exchange, dsHeaders, time)
  const fork = forkOf(exchange)
  const body = await bodyOfCreate(exchange)

  // A fork that names no type takes its source's, which decides how its body is read.
  const inherits = fork && body.length > 0 && settings.contentType === undefined
  const { contentType = '' } = inherits ? await exchange.session.topic(fork.source) : settings
  const records = await recordsOf(contentType, body)
  const state = await createTopic(exchange, {
    settings,
    fork,
    closed: asksToClose(exchange),
    records: records.length > 0 ? records : undefined,
  })
  if (state) return exchange.send(201, { ...stateHeaders(state), location: exchange.url() })
  await inspect(exchange).catch((error) => {
    const owner = fork && hasCode(error, 'not_owner') && error.details.owner
    if (!owner) throw error
    // The fork's owner would send a PUT back here, where its source is. A HEAD has the same answer.
    return relay.forward(exchange, owner, 'HEAD')
  })
}

export async function inspect(exchange: Exchange): Promise<void> {
  const state = await inspectTopic(exchange)
  exchange.send(200, { ...stateHeaders(state), [picoHeaders.startSeq]: state.startOffset })
}

function stateHeaders({ topic, endOffset, closed }: TopicState): ResponseHeaders {
  const headers = settingHeaders(topic, dsHeaders)
  headers[dsHeaders.nextOffset] = formatDsOffset(endOffset)
  if (closed) headers[dsHeaders.closed] = 'true'
  return headers
}

function forkOf(exchange: Exchange): ForkRequest | undefined {
  const { forkedFrom, forkOffset, forkSubOffset } = dsHeaders
  const path = exchange.header(forkedFrom)
  const offset = exchange.header(forkOffset)
  const subOffset = exchange.numberHeader(forkSubOffset)
  if (path === undefined) {
    if (offset === undefined && subOffset === undefined) return undefined
    throw new PicoError('bad_request', `${forkOffset} and ${forkSubOffset} need ${forkedFrom}`)
  }
  return {
    source: decodePath(below(mounts.ds, path) ?? path),
    offset: offset === undefined ? undefined : offset === '-1' ? 0 : offsetOf(forkOffset, offset),
    subOffset: subOffset || undefined,
  }
}

function refuseLeadingZero(exchange: Exchange, name: string): void {
  const text = exchange.header(name) ?? ''
  if (/^0\d/.test(text)) throw badValue(name, text, 'a whole number with no leading zero')
}
