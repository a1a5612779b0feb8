// What the catalog says of the captured tables. A table is followed by its oid, not by its name.
import { FatalError } from '@picomq/connector-sdk'
import { type Database, quoteName } from '../database.js'
import type { Settings } from '../settings.js'
import type { State } from './state.js'
import { unquoteName } from './test-decoding.js'

export interface Column {
  readonly name: string
  readonly type: string
  readonly number: number
  /** Adding it gave the existing rows a value. */
  readonly filled: boolean
  readonly generated: boolean
}

export interface Table {
  /** As the settings spell it. */
  readonly name: string
  readonly oid: number
  /** Its `schema.table` now, as SQL. */
  readonly quoted: string
  /** The same, of it and its partitions. */
  readonly names: readonly string[]
  readonly columns: readonly Column[]
  /** The replica identity's index, or else the primary key. */
  readonly key: readonly string[]
  readonly partitioned: boolean
  readonly owned: boolean
  /** Postgres refuses to update or delete in a published table that has no replica identity. */
  readonly identified: boolean
  /** The row that puts it in the slot's publication, or 0 for one of a whole schema or database. */
  readonly membership: number | null
  /** Its name in the settings means another table by now. */
  readonly displaced: boolean
}

const tree = '(SELECT c.oid UNION SELECT relid FROM pg_partition_tree(c.oid))'
const keyIndex = `pg_index WHERE indrelid = c.oid AND indimmediate
  AND CASE c.relreplident WHEN 'i' THEN indisreplident ELSE indisprimary END`

const description = `json_build_object(
  'oid', c.oid::int8, 'quoted', format('%I.%I', n.nspname, c.relname),
  'names', ARRAY(SELECT format('%I.%I', nspname, relname) FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
    WHERE pg_class.oid = ANY (ARRAY${tree})),
  'columns', ARRAY(SELECT json_build_object('name', attname, 'type', format_type(atttypid, atttypmod), 'number', attnum,
      'filled', atthasdef OR atthasmissing OR attnotnull, 'generated', attgenerated <> '')
    FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum),
  'key', ARRAY(SELECT attname FROM pg_attribute,
      unnest((SELECT (indkey::int2[])[0:indnkeyatts - 1] FROM ${keyIndex})) WITH ORDINALITY AS part (number, place)
    WHERE attrelid = c.oid AND attnum = number ORDER BY place),
  'partitioned', c.relkind = 'p', 'owned', pg_has_role(c.relowner, 'USAGE'),
  'identified', c.relreplident <> 'n'
    AND (EXISTS (SELECT FROM ${keyIndex}) OR c.relreplident = 'f' AND c.relkind = 'r')
    AND NOT EXISTS (SELECT FROM pg_class WHERE oid = ANY (ARRAY${tree}) AND relreplident <> c.relreplident),
  'membership', coalesce(
    (SELECT r.oid::int8 FROM pg_publication_rel r JOIN pg_publication p ON p.oid = prpubid WHERE pubname = $1 AND prrelid = c.oid),
    (SELECT 0 FROM pg_publication_tables WHERE pubname = $1 AND schemaname = n.nspname AND tablename = c.relname)))`

const logged = "c.relkind IN ('r', 'p') AND c.relpersistence = 'p'"

const named = `SELECT name, coalesce(to_regclass(quoted) <> c.oid, false), ${logged}, ${description}
  FROM unnest($2::text[], $3::text[], $4::oid[]) AS wanted (name, quoted, known)
  JOIN pg_class c ON c.oid = coalesce(known, to_regclass(quoted)) JOIN pg_namespace n ON n.oid = relnamespace`

const all = `SELECT NULL, false, true, ${description} FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  WHERE ${logged} AND c.relkind = 'r' AND n.nspname NOT IN ('pg_catalog', 'information_schema') ORDER BY c.oid`

/** The name of a table where the settings list none. */
export function shownName(quoted: string): string {
  return unquoteName(quoted.replace(/^public\./, ''))
}

/** A table that has been dropped is left out. */
export async function describeTables(
  database: Database,
  { tables }: Settings,
  slot: string,
  followed: State['tables'],
): Promise<Table[]> {
  const known = new Map(Object.entries(followed))
  const rows = await database.query<[string | null, boolean, boolean, Table]>(
    tables.length > 0 ? named : all,
    tables.length > 0
      ? [slot, tables, tables.map(quoteName), tables.map((name) => known.get(name)?.oid ?? null)]
      : [slot],
  )
  return rows.map(([name, displaced, isLogged, table]) => {
    if (!isLogged) throw new FatalError(`${table.quoted} is no logged table, so it has no changes`)
    return { ...table, name: name ?? shownName(table.quoted), displaced }
  })
}

/** Why the changes of some listed table are no longer all there, if they are not. */
export function gapIn(
  { tables: wanted }: Settings,
  tables: readonly Table[],
  followed: State['tables'],
): FatalError | undefined {
  const known = new Map(Object.entries(followed))
  for (const name of wanted) {
    const table = tables.find((each) => each.name === name)
    const membership = known.get(name)?.membership
    let fault: string | undefined
    if (!table) fault = 'was dropped'
    else if (table.displaced)
      fault = `is now another table, since the one followed became ${table.quoted}`
    else if (membership !== undefined && membership !== table.membership)
      fault = 'was taken out of the publication'
    if (fault === undefined) continue
    return new FatalError(
      `${quoteName(name)} ${fault}, so rows would be missed; to follow it afresh, run this ` +
        'connector once without it in tables, or give the connector a new key',
    )
  }
  return undefined
}
