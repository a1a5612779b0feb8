import type { ErrorCode, PicoError } from '@picomq/common'
import { dsHeaders, formatDsOffset, topicTagOf } from '@picomq/protocol'
import type { Exchange } from '../../exchange/exchange.js'
import { picoErrors, refusalHeaders } from '../../exchange/refusals.js'

const statuses = {
  bad_request: 400,
  out_of_range: 400,
  schema_violation: 400,
  unauthenticated: 401,
  permission_denied: 403,
  fenced: 403,
  not_found: 404,
  conflict: 409,
  closed: 409,
  sequence_gap: 409,
  match_failed: 409,
  gone: 410,
  trimmed: 410,
  too_large: 413,
  durability: 500,
  internal: 500,
  node_fenced: 503,
  not_owner: 503,
  unavailable: 503,
  outcome_unknown: 504,
} as const satisfies Record<ErrorCode, number>

/** The protocol speaks through status and headers. The body is Pico's, for people and our client. */
export function refuse(exchange: Exchange, { code, message, details }: PicoError): void {
  let status: number = statuses[code]
  if (code === 'sequence_gap' && details.newEpoch) status = 400
  if (code === 'gone' && exchange.method === 'PUT') status = 409

  const headers = refusalHeaders(status)
  if (code === 'closed') headers[dsHeaders.closed] = 'true'
  const { endOffset, producerEpoch, expectedSeq, receivedSeq } = details
  if (endOffset !== undefined && exchange.topicId !== undefined) {
    headers[dsHeaders.nextOffset] = formatDsOffset(endOffset, topicTagOf(exchange.topicId))
  }
  if (producerEpoch !== undefined) headers[dsHeaders.producerEpoch] = producerEpoch
  if (expectedSeq !== undefined) headers[dsHeaders.expectedSeq] = expectedSeq
  if (receivedSeq !== undefined) headers[dsHeaders.receivedSeq] = receivedSeq
  exchange.sendJson(status, { error: picoErrors[code][1], message }, headers)
}
