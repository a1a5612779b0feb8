import { join } from 'node:path'
import { eventually } from '@picomq/harness-services'
import Sqlite from 'better-sqlite3'

/** Counts rows in the metadata of a node that runs in `folder`. `from` may end with a condition. */
export function countRows(folder: string, from: string): number {
  return ask(folder, `select count(*) from ${from}`)
}

export const dueForCompaction = 'pico_streams where compact_at_ms is not null'

/** Waits until the node in `folder` has flushed this many records since it was new. */
export async function untilFlushed(folder: string, records: number): Promise<void> {
  const flushed = (): number => ask(folder, 'select total(end_offset) from pico_streams')
  await eventually(() => flushed() >= records, { intervalMs: 20, timeoutMs: 120_000 })
}

function ask(folder: string, query: string): number {
  const db = new Sqlite(join(folder, 'data/meta.db'), { readonly: true })
  try {
    return db.prepare(query).pluck().get() as number
  } finally {
    db.close()
  }
}
