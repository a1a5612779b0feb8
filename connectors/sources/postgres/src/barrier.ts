import { type Context, pause } from '@picomq/connector-sdk'
import type { Database } from './database.js'

const waitMs = 500
const warnAfterMs = 60_000

/**
 * Every transaction holds a lock on its virtual id from its start, whereas it gets a real id only
 * when it first writes, which may be long after it drew a sequence value or read the clock.
 * Sessions without a user are the server's own, such as autovacuum.
 */
const openTransactions = `
  SELECT virtualxid, pid FROM pg_locks JOIN pg_stat_activity USING (pid)
  WHERE locktype = 'virtualxid' AND mode = 'ExclusiveLock' AND pid <> pg_backend_pid()
    AND datname = current_database() AND usesysid IS NOT NULL
  UNION ALL SELECT 'prepared ' || gid, NULL FROM pg_prepared_xacts WHERE database = current_database()`

type Transaction = [id: string, pid: number | null]

/** Tells when all the transactions that were open at its making have ended. */
export async function barrierNow(
  database: Database,
  { log, signal }: Context,
): Promise<() => Promise<boolean>> {
  let awaited = await database.query<Transaction>(openTransactions)
  let warnAt = performance.now() + warnAfterMs

  return async function passed() {
    const deadline = performance.now() + waitMs
    while (awaited.length > 0 && performance.now() < deadline && !signal.aborted) {
      await pause(10, signal)
      const ids = new Set(awaited.map(([id]) => id))
      // One that ran a moment ago may since have been prepared, under a new name.
      const running = awaited.some(([, pid]) => pid !== null)
      const open = await database.query<Transaction>(openTransactions)
      awaited = open.filter(([id, pid]) => ids.has(id) || (running && pid === null))
    }
    if (awaited.length > 0 && performance.now() > warnAt) {
      warnAt = performance.now() + warnAfterMs
      const names = awaited.map(([id, pid]) => (pid === null ? id : `process ${pid}`))
      log.warn(`New rows wait for open transactions: ${names.join(', ')}`)
    }
    return awaited.length === 0
  }
}
