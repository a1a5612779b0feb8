export type EngineErrorCode =
  /** The object store or the WAL did not answer, or refused. A write may still have landed. */
  | 'store'
  /** Stored bytes fail their checks, or are missing. */
  | 'damaged'
  /** Stored bytes are in a format newer than this program. */
  | 'too_new'
  /** Another incarnation has taken over from this one. */
  | 'fenced'
  /** A write is not durable yet. It is still being tried. */
  | 'timeout'
  /** The records were trimmed or deleted while they were being read. */
  | 'trimmed'
  | 'stopped'

export class EngineError extends Error {
  override readonly name = 'EngineError'
  readonly code: EngineErrorCode
  /** The offset that a read could not find. */
  readonly offset: number | undefined

  constructor(
    code: EngineErrorCode,
    message: string,
    options?: ErrorOptions & { offset?: number },
  ) {
    super(message, options)
    this.code = code
    this.offset = options?.offset
  }
}

export function isEngineError(error: unknown, ...codes: EngineErrorCode[]): error is EngineError {
  return error instanceof EngineError && codes.includes(error.code)
}
