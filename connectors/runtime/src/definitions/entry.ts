import { parseSettings } from '@picomq/connector-sdk'
import { type ConnectorType, identitySchema } from '../config/definition-schema.js'
import type { Table } from '../config/files.js'

export interface Identity {
  readonly type: ConnectorType
  readonly key: string
}

/** One version of a connector's definition, as it was written. */
export interface Entry extends Identity {
  readonly version: number
  readonly active: boolean
  /** The file or address that it came from, for messages. */
  readonly origin: string
  readonly table: Table
}

export function entryOf(table: Table, origin: string): Entry {
  const { type, key, version } = table
  return { ...parseSettings(identitySchema, { type, key, version }), active: true, origin, table }
}

export function nameOf({ type, key }: Identity): string {
  return `${type}_${key}`
}
