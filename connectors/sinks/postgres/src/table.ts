import { type Database, stateOf } from '@picomq/connector-postgres'
import { type Context, FatalError, quoteIdentifier } from '@picomq/connector-sdk'
import type { Settings } from './settings.js'

export interface Sinking extends Pick<Context, 'log' | 'checkOnly'> {
  readonly database: Database
  readonly settings: Settings
}

export interface Table {
  readonly quoted: string
  /** Quoted, if the name has one. */
  readonly schema?: string
}

export interface StoredColumn {
  readonly type: string
  /** Without a length or precision, so that a cast to it cuts nothing off. */
  readonly bareType: string
  readonly hasDefault: boolean
  readonly generated: boolean
}

/** No topic's name can hold it. */
const separator = '\n'
const namePart = /"((?:[^"]|"")+)"|(?:\{[^}]*\}|[^.])+/.source
const insufficientPrivilege = '42501'

/** Marks where the template's own dot parts schema and table. A dot in a topic's name does not. */
export function withSchemaMarked(template: string): string {
  const [, first = template, firstQuoted, rest] =
    new RegExp(`^(${namePart})(?:\\.(.+))?$`, 's').exec(template) ?? []
  const schema = firstQuoted?.replaceAll('""', '"') ?? first
  if (rest === undefined) return schema
  return schema + separator + (/^"(.+)"$/s.exec(rest)?.[1]?.replaceAll('""', '"') ?? rest)
}

export async function exists({ database }: Sinking, { quoted }: Table): Promise<boolean> {
  return (
    (await database.query('SELECT FROM pg_class WHERE oid = to_regclass($1)', [quoted])).length > 0
  )
}

/** The table of a filled template that `withSchemaMarked` gave. */
export async function tableNamed(sinking: Sinking, name: string): Promise<Table> {
  const parts = name.split(separator).map((part) => quoteIdentifier(part))
  if (parts.length === 1) return { quoted: parts[0] as string }
  const table = { quoted: parts.join('.'), schema: parts[0] }
  // Release 0.1.0 took the whole for one name. Rows go on to the table that has the earlier ones.
  const dotted = name.replace(separator, '.')
  const whole = Buffer.byteLength(dotted) <= 63 && { quoted: quoteIdentifier(dotted) }
  if (!whole || !(await exists(sinking, whole)) || (await exists(sinking, table))) return table
  sinking.log.warn(`Writing to ${whole.quoted}, which exists; rename it to use ${table.quoted}`)
  return whole
}

export async function columnsIn(
  { database }: Sinking,
  table: Table,
): Promise<Map<string, StoredColumn>> {
  const rows = await database.query<[string, string, string, boolean, boolean]>(
    `SELECT attname::text, format_type(atttypid, atttypmod), format_type(atttypid, -1), atthasdef,
       attgenerated <> ''
     FROM pg_attribute WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped`,
    [table.quoted],
  )
  return new Map(
    rows.map(([name, type, bareType, hasDefault, generated]) => [
      name,
      { type, bareType, hasDefault, generated },
    ]),
  )
}

/** Creates the table if it is missing. Gives whether it is there, which in a check it may not be. */
export async function ensureTable(
  sinking: Sinking,
  table: Table,
  parts: readonly string[],
): Promise<boolean> {
  const { database, settings, checkOnly } = sinking
  if (await exists(sinking, table)) return true
  if (!settings.auto_create_table) {
    throw new FatalError(
      `the table ${table.quoted} does not exist; create it or set auto_create_table`,
    )
  }
  if (checkOnly) return false
  // Even with IF NOT EXISTS, making a schema needs a right that using one does not.
  const lacking = await database.query('SELECT WHERE to_regnamespace($1) IS NULL', [
    table.schema ?? 'pg_catalog',
  ])
  await alter(sinking, [
    ...lacking.map(() => `CREATE SCHEMA IF NOT EXISTS ${table.schema}`),
    `CREATE TABLE IF NOT EXISTS ${table.quoted} (${parts.join(', ')})`,
  ])
  return true
}

/** Runs statements that change a table, one sink at a time. Without the right, it says what to run. */
export async function alter({ database }: Sinking, statements: readonly string[]): Promise<void> {
  const lock = "SELECT pg_advisory_xact_lock(hashtext('picomq sink tables'))"
  await database.write(...[lock, ...statements].map((text) => ({ text }))).catch((cause) => {
    if (stateOf(cause) !== insufficientPrivilege) throw cause
    throw new FatalError(`${cause.message}; have the owner run: ${statements.join('; ')}`, {
      cause,
    })
  })
}
