import { inspect } from 'node:util'
import type { LogFields, LogLevel } from '@picomq/common'
import { createLogger } from '@picomq/common/stderr-logger'
import { type Log, messageOf } from '@picomq/connector-sdk'
import type { Secrets } from '../config/secrets.js'
import type { Settings } from '../config/settings-schema.js'
import type { Identity } from '../definitions/entry.js'
import type { Telemetry } from './telemetry.js'

export interface Logs {
  readonly main: Log
  /** With `verbose`, it logs everything whatever the level. */
  of(connector: Identity, verbose: boolean): Log
}

const levels: readonly LogLevel[] = ['debug', 'info', 'warn', 'error']

/** Logs that hold no secret. */
export function openLogs(
  settings: Settings['logging'],
  secrets: Secrets,
  telemetry?: Telemetry,
): Logs {
  const logger = createLogger({
    level: 'debug',
    format: settings.format === 'json' ? 'json' : 'pretty',
  })

  function safe(value: unknown): unknown {
    if (typeof value === 'number' || typeof value === 'boolean') return value
    const isStructure = typeof value === 'object' && !(value instanceof Error)
    return secrets.redact(
      isStructure ? inspect(value, { breakLength: Infinity }) : messageOf(value),
    )
  }

  function logWith(own: LogFields, least: LogLevel): Log {
    const at = (level: LogLevel): Log[LogLevel] => {
      if (levels.indexOf(level) < levels.indexOf(least)) return () => {}
      return (message, given = {}) => {
        const text = secrets.redact(message)
        const entries = Object.entries(given).map(([name, value]) => [name, safe(value)])
        const fields = { ...own, ...Object.fromEntries(entries) }
        logger[level](text, fields)
        telemetry?.log(level, text, fields)
      }
    }
    return { debug: at('debug'), info: at('info'), warn: at('warn'), error: at('error') }
  }

  return {
    main: logWith({}, settings.level),
    of: ({ type, key }, verbose) => logWith({ [type]: key }, verbose ? 'debug' : settings.level),
  }
}
