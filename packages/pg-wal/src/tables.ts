import { type PostgresTarget, protectTables, setUp, storedVersion } from '@picomq/postgres'
import { EngineError } from '@picomq/s3stream'

const formatVersion = 1

// A row of up to a page stays whole, and a longer one is split without being compressed. Rows are
// short-lived, so vacuum comes early, and never takes the lock that shrinking the file needs.
const createTables = `
  create table pico_wal_marker (version integer not null, id text);
  insert into pico_wal_marker (version) values (${formatVersion});
  create table pico_wal_slots (
    incarnation text collate "C" not null,
    slot bigint not null,
    bytes bytea not null,
    primary key (incarnation, slot)
  ) with (
    toast_tuple_target = 8160,
    vacuum_truncate = false,
    autovacuum_vacuum_scale_factor = 0.05,
    autovacuum_vacuum_cost_delay = 0
  );
  alter table pico_wal_slots alter column bytes set storage external`

export function prepareTables(target: PostgresTarget): Promise<void> {
  return setUp(target, async (session) => {
    const version = await storedVersion(session, 'pico_wal_marker')
    if (version === 0) await session.script(createTables)
    if (version <= formatVersion)
      return protectTables(session, ['pico_wal_marker', 'pico_wal_slots'])
    throw new EngineError(
      'too_new',
      `the WAL in ${target.location} has format ${version}, but this PicoMQ reads up to format ${formatVersion}: upgrade PicoMQ`,
    )
  })
}
