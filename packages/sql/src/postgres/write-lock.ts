import { type Session, sqlState } from '@picomq/postgres'

/** How long a node may sit on the lock without sending anything. */
const stallMs = 2000
const lockWaitMs = 750
const attemptsMax = 8

export const writerSettings = {
  lock_timeout: lockWaitMs,
  idle_in_transaction_session_timeout: stallMs,
}

// The server's own timeout misses a node that froze halfway through sending a statement or reading
// a result. Nodes that only wait for the lock are not waiting for their client, and are spared.
const endStalledHolder = `
  select pg_terminate_backend(pid) from pg_stat_activity
  where datname = current_database() and usename = current_user and wait_event_type = 'Client'
    and state_change < clock_timestamp() - interval '${stallMs} milliseconds'
    and pid in (
      select pid from pg_locks where relation = 'pico_format'::regclass and mode = 'RowShareLock'
    )`

/** Begins a transaction that holds the cluster's one write lock. */
export async function beginWrite(session: Session): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      await session.batch([{ text: 'select from pico_format for update' }], 'write')
      return
    } catch (error) {
      if (sqlState(error) !== '55P03' || attempt === attemptsMax) throw error
      await session.script('rollback')
      await session.transact([{ text: endStalledHolder }])
    }
  }
}
