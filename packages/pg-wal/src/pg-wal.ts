import { hasCode, messageOf } from '@picomq/common'
import { parsePostgresUrl, type Rows, sessionPool } from '@picomq/postgres'
import { EngineError, SlotWal, type Wal } from '@picomq/s3stream'
import { prepareTables } from './tables.js'

/** Writes on separate connections share the server's fsync. */
const connectionsMax = 8
const silenceMs = 10_000
/** Keeps a statement short, even when each slot is large. */
const slotsPerDelete = 256

/** Opens the WAL in the Postgres database at `url`, creating its tables if they are missing. */
export async function openPgWal(url: string): Promise<Wal> {
  const target = parsePostgresUrl(url)
  await prepareTables(target).catch(asStoreError)
  const pool = sessionPool(target, connectionsMax, {
    silenceMs,
    settings: { statement_timeout: silenceMs, lock_timeout: 0 },
  })
  const query = (text: string, ...values: unknown[]): Promise<Rows> =>
    pool
      .use((session) => session.transact([{ text, values }]))
      .then(([rows]) => rows as Rows, asStoreError)

  return new SlotWal({
    location: target.location,
    async identify(candidate) {
      const [row] = await query(
        'update pico_wal_marker set id = coalesce(id, $1) returning id',
        candidate,
      )
      return row?.[0] as string
    },
    async create(incarnation, slot, bytes) {
      const { count } = await query(
        `insert into pico_wal_slots values ($1, $2, decode($3, 'base64')) on conflict do nothing`,
        incarnation,
        slot,
        // The driver sends only text, and would use hex, which is half as long again.
        bytes.toString('base64'),
      )
      if (count === 1) return 'created'
      // The row's own commit may have been cut off while it waited for a synchronous standby. Only
      // a transaction that writes waits for the standby, and then for all commits before it too.
      await query(
        'update pico_wal_slots set slot = slot where incarnation = $1 and slot = $2',
        incarnation,
        slot,
      )
      return 'exists'
    },
    async read(incarnation, slot, length = 2 ** 30) {
      const [row] = await query(
        'select substr(bytes, 1, $3) from pico_wal_slots where incarnation = $1 and slot = $2',
        incarnation,
        slot,
        length,
      )
      return row?.[0] as Buffer | undefined
    },
    async list(incarnation) {
      const rows = await query(
        'select slot from pico_wal_slots where incarnation = $1',
        incarnation,
      )
      return rows.map(([slot]) => Number(slot))
    },
    async delete(incarnation, slots) {
      for (let start = 0; start < slots.length; start += slotsPerDelete) {
        await query(
          'delete from pico_wal_slots where incarnation = $1 and slot = any($2::bigint[])',
          incarnation,
          slots.slice(start, start + slotsPerDelete),
        )
      }
    },
    close: () => pool.close(),
  })
}

function asStoreError(error: unknown): never {
  if (!hasCode(error, 'unavailable', 'internal')) throw error
  throw new EngineError('store', messageOf(error), { cause: error })
}
