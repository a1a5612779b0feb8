import type { ErrorCode, PicoError } from '@picomq/common'
import { picoHeaders } from '@picomq/protocol'
import type { Exchange } from '../core/exchange.js'
import { refusalHeaders } from '../core/frontend.js'

export const picoErrors = {
  bad_request: [400, 'bad_request'],
  out_of_range: [400, 'bad_request'],
  schema_violation: [400, 'schema_violation'],
  unauthenticated: [401, 'unauthenticated'],
  permission_denied: [403, 'permission_denied'],
  fenced: [403, 'fenced'],
  not_found: [404, 'not_found'],
  conflict: [409, 'conflict'],
  closed: [409, 'closed'],
  sequence_gap: [409, 'sequence_gap'],
  gone: [410, 'gone'],
  trimmed: [410, 'trimmed'],
  match_failed: [412, 'match_failed'],
  too_large: [413, 'too_large'],
  durability: [500, 'durability'],
  internal: [500, 'internal'],
  node_fenced: [503, 'unavailable'],
  not_owner: [503, 'unavailable'],
  unavailable: [503, 'unavailable'],
  outcome_unknown: [504, 'timeout'],
} as const satisfies Record<ErrorCode, readonly [status: number, error: string]>

export function refuse(exchange: Exchange, { code, message, details }: PicoError): void {
  const [status, error] = picoErrors[code]
  const headers = refusalHeaders(status)
  if (code === 'closed') headers[picoHeaders.closed] = 'true'
  for (const [name, value] of [
    [picoHeaders.startSeq, details.startOffset],
    [picoHeaders.nextSeq, details.endOffset],
    [picoHeaders.producerEpoch, details.producerEpoch],
    [picoHeaders.expectedSeq, details.expectedSeq],
    [picoHeaders.receivedSeq, details.receivedSeq],
  ] as const) {
    if (value !== undefined) headers[name] = value
  }
  const body = { error, message, next_seq: details.endOffset, record_index: details.recordIndex }
  exchange.sendJson(status, body, headers)
}
