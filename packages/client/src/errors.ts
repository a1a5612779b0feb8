/** Why a call failed, sorted by what the caller does next. */
export type ErrorKind =
  | 'bad_request'
  | 'schema_violation'
  | 'too_large'
  | 'unauthenticated'
  | 'permission_denied'
  | 'not_found'
  /** The position is below the first retained record. */
  | 'trimmed'
  /** Other settings, or a topic that was created again. */
  | 'conflict'
  | 'closed'
  /** A newer producer holds the id. */
  | 'stale_epoch'
  | 'sequence_gap'
  | 'match_failed'
  /** The node, or a proxy before it, refused for now. */
  | 'unavailable'
  /** The node could not finish in time. */
  | 'timeout'
  /** No answer arrived. */
  | 'transport'
  | 'unsupported'
  | 'aborted'
  /** A consumer's handler failed every time, with no topic for dead letters. */
  | 'handler'
  /** The node failed, or its answer made no sense. */
  | 'server'

export interface ErrorFacts {
  readonly status?: number
  readonly code?: string
  readonly outcomeUnknown?: boolean
  readonly start?: string
  readonly next?: string
  readonly producerEpoch?: number
  readonly expectedSeq?: number
  readonly recordIndex?: number
  readonly cause?: unknown
}

export class ClientError extends Error {
  override readonly name = 'ClientError'
  readonly kind: ErrorKind
  /** The HTTP status, if a node answered. */
  declare readonly status?: number
  /** The node's word for it, or the system's, such as `ECONNREFUSED`. */
  declare readonly code?: string
  /** The request may have taken effect, or still may. Otherwise it did not. */
  readonly outcomeUnknown: boolean
  /** Where the partition starts and ends, when a position was at fault. */
  declare readonly start?: string
  declare readonly next?: string
  /** The epoch that holds the producer id. */
  declare readonly producerEpoch?: number
  declare readonly expectedSeq?: number
  /** The place, within its request, of the record at fault. */
  declare readonly recordIndex?: number

  constructor(kind: ErrorKind, message: string, { cause, ...facts }: ErrorFacts = {}) {
    super(message, cause === undefined ? undefined : { cause })
    Object.assign(
      this,
      Object.fromEntries(Object.entries(facts).filter(([, v]) => v !== undefined)),
    )
    this.kind = kind
    this.outcomeUnknown = facts.outcomeUnknown ?? false
  }
}

/** The same failure, as it applies to a write whose earlier attempts are taken into account. */
export function withOutcome(error: ClientError, outcomeUnknown: boolean): ClientError {
  if (error.outcomeUnknown === outcomeUnknown) return error
  return new ClientError(error.kind, error.message, {
    ...error,
    cause: error.cause,
    outcomeUnknown,
  })
}

/** Whether the same request could succeed later. */
export function isTransient({ kind, status, code }: ClientError): boolean {
  // A certificate that is refused now will be refused again.
  if (kind === 'transport') return !/CERT|SSL|TLS|SIGNATURE|EPROTO/.test(code ?? '')
  return kind === 'unavailable' || kind === 'timeout' || status === 502
}

export function asClientError(error: unknown, kind: ErrorKind, prefix = ''): ClientError {
  if (error instanceof ClientError) return error
  const message = error instanceof Error ? error.message : String(error)
  return new ClientError(kind, prefix + message, { cause: error })
}
