// Makes the slot, and for pgoutput the publication of the same name.
import { type Context, FatalError, quoteIdentifier } from '@picomq/connector-sdk'
import { type Database, firstValue, quoteName } from '../database.js'
import type { Settings } from '../settings.js'
import { flushedLsn, type Plugin, type Slot } from './slot.js'
import type { State } from './state.js'
import { describeTables, type Table } from './tables.js'

interface Server {
  readonly level: string
  readonly mayPublish: boolean
  /** Whether the publication has every change under its table's own oid. Null if there is none. */
  readonly complete: boolean | null
}

const server = `SELECT json_build_object('level', current_setting('wal_level'),
  'mayPublish', has_database_privilege(current_database(), 'CREATE') AND current_setting('server_version_num')::int >= 130000,
  'complete', (SELECT pubinsert AND pubupdate AND pubdelete AND pubtruncate AND (to_json(p)->>'pubviaroot')::boolean
    FROM pg_publication p WHERE pubname = $1))`

/** Why `pgoutput` cannot give a table's changes whole, or without harm to those who write to it. */
export function unpublishable({
  quoted,
  columns,
  membership,
  owned,
  identified,
}: Table): string | undefined {
  if (columns.some(({ generated }) => generated))
    return `${quoted} has a generated column, which it leaves out`
  if (membership !== null) return undefined
  if (!owned) return `this user does not own ${quoted}`
  return identified ? undefined : `${quoted} has no primary key or replica identity`
}

function pgoutputFault(
  settings: Settings,
  found: Server,
  tables: readonly Table[],
): string | undefined {
  if (settings.tables.length === 0) return 'tables lists none'
  if (found.complete === false)
    return 'the publication must have every operation, and publish_via_partition_root'
  if (found.complete === null && !found.mayPublish) return 'this user cannot create a publication'
  return tables.map(unpublishable).find(Boolean)
}

/** Gives the slot's plugin, and where reading starts. */
export async function setUp(
  database: Database,
  settings: Settings,
  slot: Slot,
  { lsn, tables: followed }: State,
  { log, checkOnly }: Context,
): Promise<{ plugin: Plugin; lsn: string }> {
  const found = await firstValue<Server>(database, server, [slot.name])
  if (found.level !== 'logical') {
    throw new FatalError(`wal_level is "${found.level}"; set it to "logical" and restart Postgres`)
  }
  const tables = await describeTables(database, settings, slot.name, followed)
  const isNew = (name: string): boolean => !Object.hasOwn(followed, name)
  const absent = settings.tables.find(
    (name) => isNew(name) && !tables.some((each) => each.name === name),
  )
  if (absent !== undefined) throw new FatalError(`the table ${quoteName(absent)} does not exist`)
  if (lsn !== null) await slot.requireAllAfter(lsn, await flushedLsn(database))

  const existing = await slot.find()
  const fault = pgoutputFault(settings, found, tables)
  const asked = settings.cdc_backend === 'builtin' ? undefined : settings.cdc_backend
  const plugin = existing?.plugin ?? asked ?? (fault ? 'test_decoding' : 'pgoutput')
  if (asked && asked !== plugin)
    throw new FatalError(`the replication slot "${slot.name}" uses ${plugin}, not ${asked}`)
  if (plugin === 'pgoutput' && fault) throw new FatalError(`cannot read with pgoutput: ${fault}`)
  if (plugin === 'pgoutput' && existing && found.complete === null) {
    throw new FatalError(
      `the replication slot "${slot.name}" uses pgoutput, and has no publication of its name`,
    )
  }
  if (checkOnly) return { plugin, lsn: lsn ?? '0/0' }

  if (plugin === 'pgoutput') {
    const publication = quoteIdentifier(slot.name)
    if (found.complete === null)
      await database.query(`CREATE PUBLICATION ${publication} WITH (publish_via_partition_root)`)
    for (const { name, quoted, membership } of tables) {
      if (membership === null && isNew(name))
        await database.query(`ALTER PUBLICATION ${publication} ADD TABLE ONLY ${quoted}`)
    }
  }
  if (!existing) {
    await slot.create(plugin)
    log.info(
      `Created the replication slot "${slot.name}", with ${plugin}${fault && !asked ? ` since ${fault}` : ''}`,
    )
  }
  return { plugin, lsn: lsn ?? (await slot.find())?.confirmed ?? '0/0' }
}
