import { hasCode, messageOf, type Name, named, PicoError } from '@picomq/common'
import { isEngineError } from '@picomq/s3stream'

/** For a failure after offsets were assigned, or after a command was sent. */
export function outcomeUnknown(subject: Name | string, cause: unknown): PicoError {
  const reason = cause instanceof Error ? cause : messageOf(cause)
  const message = named`${subject}: the write may or may not have landed (${reason})`
  return new PicoError('outcome_unknown', message, { cause })
}

/** For a failure of a read, or of anything else that wrote nothing. */
export function nothingWritten(topic: string, cause: unknown): unknown {
  if (isEngineError(cause, 'damaged', 'too_new')) {
    return new PicoError('durability', named`${{ topic }}: ${cause}`, { cause })
  }
  if (!isEngineError(cause, 'store', 'fenced', 'timeout', 'stopped')) return cause
  return new PicoError('unavailable', named`${{ topic }}: ${cause}`, { cause })
}

/** For the caller's own change, and the steps after it: once one fails, the outcome is unknown. */
export async function committing<Result>(
  subject: Name | string,
  step: Promise<Result>,
): Promise<Result> {
  try {
    return await step
  } catch (error) {
    if (!(error instanceof PicoError)) throw error
    const passing = error.code === 'unavailable' || error.code === 'outcome_unknown'
    if (passing) throw outcomeUnknown(subject, error)
    throw new PicoError(error.code, named`${subject}: ${error}`, error.details)
  }
}

/** For a command that the caller need not ask after: landed or not, it simply tries again. */
export function repeatable<Result>(command: Promise<Result>): Promise<Result> {
  return command.catch((cause) => {
    throw hasCode(cause, 'outcome_unknown')
      ? new PicoError('unavailable', cause.parts, { cause })
      : cause
  })
}
