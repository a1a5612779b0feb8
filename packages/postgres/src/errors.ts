import { messageOf, PicoError } from '@picomq/common'
import { PostgresError } from 'postgres'

/** The five-letter code, if the server itself reported the error. */
export function sqlState(error: unknown): string | undefined {
  const source = error instanceof PicoError ? error.cause : error
  return source instanceof PostgresError ? source.code : undefined
}

/** Bad data, a broken constraint, an aborted transaction, bad SQL, or a value past a limit. */
const statementFaults = /^(0A|21|22|23|25P02|42(?!501)|54)/

/** Sorts a failure into a faulty statement, or a server that cannot serve now. */
export function postgresError(error: unknown, location: string): PicoError {
  if (error instanceof PicoError) return error
  const cause = error instanceof AggregateError ? error.errors[0] : error
  const code = statementFaults.test(sqlState(cause) ?? '') ? 'internal' : 'unavailable'
  return new PicoError(code, `cannot use ${location}: ${describe(error)}`, { cause })
}

function describe(error: unknown): string {
  if (error instanceof AggregateError) return [...new Set(error.errors.map(describe))].join(', ')
  const { code, cause } = error as { code?: unknown; cause?: unknown }
  if (code === 'CONNECT_TIMEOUT') return 'the connection attempt got no answer'
  if (code !== 'CONNECTION_CLOSED') return messageOf(error)
  return cause ? messageOf(cause) : 'the connection was closed'
}
