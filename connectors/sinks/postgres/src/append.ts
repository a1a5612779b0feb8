// A row for each record.
import { stateOf } from '@picomq/connector-postgres'
import { type Retrying, type Sink, writeRecords } from '@picomq/connector-sdk'
import { type Column, columnsOf, identity, tableParts } from './columns.js'
import { alter, columnsIn, ensureTable, type Sinking, type Table } from './table.js'

const statementBytesMax = 32 * 1024 * 1024
const noMatchingConstraint = '42P10'

/** The unique indexes on just the topic's name, partition and offset, and how to drop each. */
const narrowIndexes = `
  SELECT indisprimary, CASE WHEN conname IS NULL THEN 'DROP INDEX IF EXISTS ' || indexrelid::regclass
    ELSE format('ALTER TABLE %s DROP CONSTRAINT IF EXISTS %I', indrelid::regclass, conname) END
  FROM pg_index LEFT JOIN pg_constraint ON conindid = indexrelid AND conrelid = indrelid AND contype IN ('p', 'u')
  WHERE indrelid = to_regclass($1) AND indisunique AND ARRAY(
    SELECT attname::text FROM pg_attribute
    WHERE attrelid = indrelid AND attnum = ANY ((indkey::int2[])[0:indnkeyatts - 1]) ORDER BY 1
  ) = '{pico_offset,pico_partition,pico_topic}'`

/**
 * Migrates a table as release 0.1.0 had it, whose index takes the records of a re-created topic or
 * a restored node for replays. Its rows get `''` for the id of their topic.
 */
async function widenIdentity(sinking: Sinking, { quoted }: Table): Promise<void> {
  const indexes = await sinking.database.query<[boolean, string]>(narrowIndexes, [quoted])
  if (indexes.length === 0 || sinking.checkOnly) return
  const kind = indexes.some(([primary]) => primary) ? 'PRIMARY KEY' : 'UNIQUE'
  await alter(sinking, [
    ...indexes.map(([, drop]) => drop),
    `ALTER TABLE ${quoted} ADD COLUMN IF NOT EXISTS pico_topic_id text NOT NULL DEFAULT '', ` +
      `ADD COLUMN IF NOT EXISTS pico_headers jsonb, ADD ${kind} (${identity})`,
  ])
  sinking.log.info(`Added pico_topic_id to ${quoted} and to its unique index`)
}

/** Binds an array per column, so that no batch comes near the limit of 65535 parameters. */
function insertStatement({ quoted }: Table, columns: readonly Column[], migrated: boolean): string {
  const names = columns.map(({ name }) => name).join(', ')
  const arrays = columns.map(({ type }, index) => `$${index + 1}::${type}[]`).join(', ')
  const insert = `INSERT INTO ${quoted} (${names}) SELECT * FROM unnest(${arrays}) AS given (${names})`
  if (!migrated) return insert
  // The OFFSET keeps the planner from reading every old row into a hash for each statement.
  return `${insert} WHERE NOT EXISTS (SELECT FROM ${quoted} WHERE (${identity}) =
    (given.pico_topic, given.pico_partition, given.pico_offset, given.pico_timestamp, '') OFFSET 0)`
}

function arraysOf(columns: readonly Column[], rows: readonly unknown[][]): unknown[][] {
  return columns.map((_, index) => rows.map((row) => row[index]))
}

async function planInsert(
  sinking: Sinking,
  table: Table,
): Promise<{ text: string; columns: Column[] }> {
  const { database, settings, log } = sinking
  if (settings.include_metadata) await widenIdentity(sinking, table)
  const stored = await columnsIn(sinking, table)
  const columns = columnsOf(settings).filter(({ name, optional }) => !optional || stored.has(name))
  const migrated = settings.include_metadata && stored.get('pico_topic_id')?.hasDefault === true
  const insert = insertStatement(table, columns, migrated)
  const explain = (text: string) => database.query(`EXPLAIN ${text}`, arraysOf(columns, []))
  await explain(insert)
  if (!settings.include_metadata) return { text: insert, columns }
  if (sinking.checkOnly && !stored.has('pico_topic_id')) return { text: insert, columns }
  if (!stored.has('pico_headers'))
    log.warn(`${table.quoted} has no jsonb column pico_headers, so headers are not stored`)

  // Naming the columns keeps a conflict on any other index an error, not a lost row.
  const once = `${insert} ON CONFLICT (${identity}) DO NOTHING`
  const guarded =
    stored.has('pico_topic_id') &&
    (await explain(once).then(
      () => true,
      (error) => (stateOf(error) === noMatchingConstraint ? false : Promise.reject(error)),
    ))
  if (!guarded)
    log.warn(`${table.quoted} has no unique index on (${identity}), so a replay repeats rows`)
  return { text: guarded ? once : insert, columns }
}

export async function appendingTo(
  sinking: Sinking,
  table: Table,
  retry: Retrying,
): Promise<Sink['write']> {
  const { database, settings } = sinking
  if (!(await ensureTable(sinking, table, tableParts(settings)))) return async () => []
  const { text, columns } = await planInsert(sinking, table)
  return (batch) =>
    writeRecords(batch.records, {
      encode: (record) => columns.map((column) => column.cellOf(record, batch)),
      count: settings.batch_size,
      bytes: statementBytesMax,
      sizeOf: (row) => (row.at(-1) as string | Buffer | null)?.length ?? 0,
      async send(items) {
        const values = arraysOf(
          columns,
          items.map(({ value }) => value),
        )
        await retry(() => database.write({ text, values }))
      },
    })
}
