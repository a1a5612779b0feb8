import { PicoError } from '@picomq/common'
import type { PostgresTarget } from './target.js'

/**
 * Makes the commit of the current transaction durable, and gives the row for `requireDurability`.
 * Every transaction that writes runs it, since a pooler may give each one another connection, or
 * another server. A stricter setting than `on`, such as `remote_apply`, stays as it is.
 *
 * Neon runs with `fsync=off`. Its commits wait for its safekeepers, as for a synchronous standby.
 */
export function durabilityQuery({ settings }: PostgresTarget): string {
  const atLeastOn = `coalesce(nullif(current_setting('synchronous_commit'), 'off'), 'on')`
  const mode = settings.synchronous_commit ? `'${settings.synchronous_commit}'` : atLeastOn
  return `select pg_is_in_recovery(), current_setting('fsync'),
    current_setting('neon.timeline_id', true) <> '', set_config('synchronous_commit', ${mode}, true)`
}

export function requireDurability(row: unknown[] | undefined, target: PostgresTarget): void {
  if (target.allowUnsafe) return
  const [isStandby, fsync, isNeon, commitMode] = row ?? []
  const refuse = (problem: string): never => {
    throw new PicoError('unavailable', `${target.location} ${problem}`)
  }
  const risk =
    'so a crash can lose acknowledged records; add allowUnsafe=true to its URL to accept that'
  if (isStandby) refuse('is a standby; name the primary')
  if (commitMode === 'off' || (isNeon && commitMode === 'local')) {
    refuse(`is used with synchronousCommit=${commitMode}, ${risk}`)
  }
  if (fsync === 'off' && !isNeon) refuse(`runs with fsync=off, ${risk}`)
}
