import { messageOf } from '@picomq/common'

/** The command was called wrongly, and did nothing. It exits 2, where other errors exit 1. */
export class UsageError extends Error {
  override readonly name = 'UsageError'
}

export interface Failure {
  /** Empty if the command only asked to exit. */
  readonly line: string
  readonly exitCode: number
}

interface Thrown {
  readonly name?: string
  readonly code?: string
  readonly kind?: string
  readonly oclif?: { readonly exit?: number }
}

/** By name, since importing the node's `SettingError` would slow the start of every command. */
const usageErrorNames = ['UsageError', 'SettingError']
/** How oclif rewords whatever the parser of a flag throws. */
const badFlagValue = /^Parsing (--\S+)\s*/
/** What loading SQLite throws if npm skipped its install script, or ran it under another Node. */
const sqliteUnusable =
  /(Could not locate the bindings file|The module .*better_sqlite3.*VERSION).*/s
const sqliteAdvice =
  'SQLite is not built for this Node; install picomq again, and allow the install script of better-sqlite3'

/** `command` is the first word of the command that failed. */
export function describeFailure(error: unknown, command?: string): Failure {
  const { name = '', oclif, code, kind }: Thrown = Object(error)
  const given = messageOf(error)
  const misused = usageErrorNames.includes(name) || badFlagValue.test(given)
  const exitCode = misused ? 2 : (oclif?.exit ?? 1)
  if (code === 'EEXIT') return { line: '', exitCode }
  const message = given
    .replace(/\nSee more help with --help/g, '; see --help')
    .replace(
      /^command (.*) not found\.?$/i,
      (_, id) => `"${id.replaceAll(':', ' ')}" is not a command; see pico --help`,
    )
    .replace(
      /^Missing \d+ required args?:\n(\S+) +([^\n;]*)/,
      (_, arg) => `${arg.toUpperCase()} is missing`,
    )
    .replace(badFlagValue, '$1: ')
    .replace(sqliteUnusable, sqliteAdvice)
    .replace(/^The following errors? occurred:\s*/, '')
  const advice = adviceFor(kind, message, command === 'admin' ? '--admin-endpoint' : '--endpoint')
  return { line: oneLine(withoutPasswords(advice ? `${message}; ${advice}` : message)), exitCode }
}

function adviceFor(kind: string | undefined, message: string, flag: string): string | undefined {
  if (kind === 'unauthenticated') return 'pass --token, or run pico auth login'
  if (kind === 'bad_request' && /has \d+ partitions/.test(message)) return 'pass --partition'
  if (kind === 'not_found' && flag === '--admin-endpoint' && message.includes('topic /admin/')) {
    return `${flag} must name the admin listener, not the one for streams`
  }
  if (kind === 'not_found' && /\btopic \//.test(message) && !message.includes('the Kafka topic'))
    return 'see pico ls, or use pico create'
  if (kind !== 'transport') return undefined
  if (/certificate/.test(message))
    return 'check the host name, or trust its authority with --tls-ca'
  if (/does not speak TLS/.test(message)) return `give ${flag} with http://`
  if (message.startsWith('no answer')) {
    const scheme = message.includes('http://') ? ', and whether it needs https://' : ''
    return `check that ${flag} names a running node${scheme}`
  }
  return `start a node with pico serve, or name one with ${flag}`
}

function withoutPasswords(text: string): string {
  return text.replace(/(:\/\/[^\s:/]*:)\S*@/g, '$1***@').replace(/(password=)[^\s&]+/gi, '$1***')
}

/** Messages quote what servers and users sent, which must not steer the terminal. */
function oneLine(text: string): string {
  return text
    .replace(/\p{Cc}\[[\d;]*m/gu, '')
    .replace(/\p{Cc}+/gu, ' ')
    .replace(/ {2,}/g, ' ')
    .trim()
}
