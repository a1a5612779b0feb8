import { hasCode, PicoError } from '@picomq/common'
import { dsHeaders, formatDsOffset, picoHeaders, topicTagOf } from '@picomq/protocol'
import type { ForkRequest } from '@picomq/server'
import type { Exchange, ResponseHeaders } from '../../exchange/exchange.js'
import { below, decodePath, mounts } from '../../exchange/target.js'
import { badValue, time } from '../../exchange/values.js'
import type { Services } from '../frontend.js'
import { checkPosition } from '../positions.js'
import { settingHeaders, settingsOf } from '../settings.js'
import { bodyOfCreate, createTopic, inspectTopic, type TopicState } from '../topics.js'
import { asksToClose, offsetOf, recordsOf } from './messages.js'

type Fork = ForkRequest & { readonly tag?: string }

export async function create(exchange: Exchange, { relay }: Services): Promise<void> {
  refuseLeadingZero(exchange, dsHeaders.ttl)
  refuseLeadingZero(exchange, dsHeaders.forkSubOffset)
  const settings = settingsOf(exchange, dsHeaders, time)
  const fork = forkOf(exchange)
  const body = await bodyOfCreate(exchange)
  if (body.length > 0 && exchange.numberQuery('partition')) {
    throw new PicoError('bad_request', 'the body of a create goes to partition 0, not ?partition=')
  }
  if (fork?.tag !== undefined) await checkForkOffset(exchange, fork)

  // A fork that names no type takes its source's, which decides how its body is read.
  const inherits = fork && body.length > 0 && settings.contentType === undefined
  const { contentType = '' } = inherits ? await exchange.session.topic(fork.source) : settings
  const records = await recordsOf(contentType, body)
  const state = await createTopic(exchange, {
    settings,
    fork: fork && { source: fork.source, offset: fork.offset, subOffset: fork.subOffset },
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
  const start = state.offsets && { [picoHeaders.startSeq]: state.offsets.startOffset }
  exchange.send(200, { ...stateHeaders(state), ...start })
}

function stateHeaders({ topic, offsets, closed }: TopicState): ResponseHeaders {
  const headers = settingHeaders(topic, dsHeaders)
  if (offsets)
    headers[dsHeaders.nextOffset] = formatDsOffset(offsets.endOffset, topicTagOf(topic.id))
  if (closed) headers[dsHeaders.closed] = 'true'
  return headers
}

function forkOf(exchange: Exchange): Fork | undefined {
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
    ...(offset !== undefined && (offset === '-1' ? { offset: 0 } : offsetOf(forkOffset, offset))),
    subOffset: subOffset || undefined,
  }
}

async function checkForkOffset({ session }: Exchange, fork: Fork): Promise<void> {
  // The create itself words what is wrong with a source that cannot be forked.
  const source = await session.topic(fork.source).catch((error) => {
    if (!hasCode(error, 'gone')) throw error
  })
  if (source) await checkPosition(session, source, { offset: fork.offset ?? 0, tag: fork.tag })
}

function refuseLeadingZero(exchange: Exchange, name: string): void {
  const text = exchange.header(name) ?? ''
  if (/^0\d/.test(text)) throw badValue(name, text, 'a whole number with no leading zero')
}
