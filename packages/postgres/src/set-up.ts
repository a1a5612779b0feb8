import { Session } from './session.js'
import type { PostgresTarget } from './target.js'

/** "Pico" as a number. */
const setUpLock = 0x5069636f

/**
 * Runs `work` in a transaction with no time limit, one process at a time, so that nodes which
 * start together create their tables once.
 */
export async function setUp<Result>(
  target: PostgresTarget,
  work: (session: Session) => Promise<Result>,
): Promise<Result> {
  const settings = {
    statement_timeout: 0,
    lock_timeout: 0,
    idle_in_transaction_session_timeout: 10_000,
  }
  const session = new Session(target, { silenceMs: Number.POSITIVE_INFINITY, settings })
  try {
    return await session.transaction(async () => {
      await session.script(`select pg_advisory_xact_lock(${setUpLock})`)
      return work(session)
    })
  } finally {
    await session.close()
  }
}

/** The number in the one-row table `table`, or 0 if there is no such table. */
export async function storedVersion(session: Session, table: string): Promise<number> {
  const [found] = await session.query('select to_regclass($1) is not null', [table])
  if (!found?.[0]) return 0
  const [row] = await session.query(`select version from ${table}`)
  return Number(row?.[0] ?? 0)
}

const repairsQuery = `
  with ours as (
    select * from pg_class
    where oid in (select to_regclass(name) from unnest($1::text[]) name)
      and pg_has_role(relowner, 'usage')
  )
  select format('revoke all on %s from %s cascade', oid::regclass,
    case grantee when 0 then 'public' else grantee::regrole::text end)
  from ours, aclexplode(relacl) where grantee <> relowner
  union
  select format('alter table %s replica identity full', oid::regclass) from ours
  where relreplident = 'd' and not exists (select from pg_index where indrelid = oid and indisprimary)`

/**
 * Keeps those of the tables that exist from the database's own arrangements. Default grants would
 * open them to other roles, and a publication for all tables forbids updates of one without a key.
 */
export async function protectTables(session: Session, tables: readonly string[]): Promise<void> {
  for (const [repair] of await session.query(repairsQuery, [tables])) {
    await session.script(repair as string)
  }
}
