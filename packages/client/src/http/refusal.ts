import { decodeUtf8, dsHeaders, picoHeaders } from '@picomq/protocol'
import { ClientError, type ErrorKind } from '../errors.js'
import type { ReplyHead } from './transport.js'

const kindByCode = new Map<string, ErrorKind>([
  ['schema_violation', 'schema_violation'],
  ['fenced', 'stale_epoch'],
  ['closed', 'closed'],
  ['sequence_gap', 'sequence_gap'],
  ['gone', 'not_found'],
])

const kindByStatus: Record<number, ErrorKind> = {
  401: 'unauthenticated',
  403: 'permission_denied',
  404: 'not_found',
  405: 'unsupported',
  408: 'timeout',
  409: 'conflict',
  410: 'trimmed',
  412: 'match_failed',
  413: 'too_large',
  429: 'unavailable',
  501: 'unsupported',
  503: 'unavailable',
  504: 'timeout',
}

/** For answers with no body, such as those to HEAD. */
const faultByKind: Partial<Record<ErrorKind, string>> = {
  not_found: 'does not exist',
  unauthenticated: 'needs a valid token',
  permission_denied: 'is not allowed to this caller',
  unavailable: 'is unavailable for now',
}

/** The error in an answer that is not a success. `subject` names what was asked for. */
export function refusalOf(reply: ReplyHead, body: Uint8Array, subject: string): ClientError {
  const { status } = reply
  const text = decodeUtf8(body)?.trim() ?? ''
  const fields = fieldsOf(text)
  // The admin and schema routes put their message where the others put a code.
  const code = fields.message === undefined ? undefined : fields.error
  const either = (name: 'producerEpoch' | 'expectedSeq'): number | undefined => {
    const value = reply.header(picoHeaders[name]) ?? reply.header(dsHeaders[name])
    return value === undefined ? undefined : Number(value)
  }
  const facts = { producerEpoch: either('producerEpoch'), expectedSeq: either('expectedSeq') }
  const kind =
    kindByCode.get(code ?? impliedCode(reply, facts, text)) ??
    kindByStatus[status] ??
    (status >= 400 && status < 500 ? 'bad_request' : 'server')
  const plain = reply.header('content-type')?.startsWith('text/plain') ? text.slice(0, 500) : ''
  const meant = reply.header(picoHeaders.didYouMean)
  const hint = meant ? `; the Kafka topic of that name is at ${meant}` : ''
  const fallback = `${subject} ${faultByKind[kind] ?? `was answered with status ${status}`}${hint}`
  return new ClientError(kind, fields.message ?? fields.error ?? (plain || fallback), {
    ...facts,
    status,
    code: code ?? kind,
    outcomeUnknown: mayHaveActed(reply),
    start: reply.header(picoHeaders.startSeq),
    next: reply.header(picoHeaders.nextSeq) ?? reply.header(dsHeaders.nextOffset),
    recordIndex: fields.recordIndex,
  })
}

/**
 * A node's 503 promises that it did nothing, and always has `Retry-After`. A proxy's promises
 * nothing: Envoy sends one when the node dies with the request in hand.
 */
function mayHaveActed(reply: ReplyHead): boolean {
  if (reply.status === 503) return reply.header('retry-after') === undefined
  return reply.status >= 500 && reply.status !== 501
}

/** Durable Streams defines statuses and headers for its errors, and no codes. */
function impliedCode(
  reply: ReplyHead,
  facts: { producerEpoch?: number; expectedSeq?: number },
  text: string,
): string {
  if (reply.status === 403 && facts.producerEpoch !== undefined) return 'fenced'
  if (reply.status === 410 && text === '') return 'gone'
  if (reply.status !== 409) return ''
  if (facts.expectedSeq !== undefined) return 'sequence_gap'
  return reply.header(dsHeaders.closed) === 'true' ? 'closed' : ''
}

function fieldsOf(text: string): { error?: string; message?: string; recordIndex?: number } {
  try {
    const { error, message, record_index: index } = JSON.parse(text)
    return {
      error: typeof error === 'string' ? error : undefined,
      message: typeof message === 'string' ? message : undefined,
      recordIndex: typeof index === 'number' ? index : undefined,
    }
  } catch {
    return {}
  }
}
