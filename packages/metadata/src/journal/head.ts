import { PicoError } from '@picomq/common'
import type { ReadTables, Tables } from '../database.js'
import type { HeadRow, Point } from '../rows.js'

const blankHead: HeadRow = {
  id: 0,
  position: 0,
  mark: '',
  bytes: 0,
  awaited: 0,
  published: { position: 0, mark: '', bytes: 0, first: 0 },
  restore: null,
}

export async function readHead(tables: ReadTables): Promise<HeadRow> {
  return (await tables.head.find({ id: 0 })) ?? blankHead
}

export function saveHead(tables: Tables, before: HeadRow, after: HeadRow): Promise<void> {
  return before === blankHead ? tables.head.insert(after) : tables.head.update({ id: 0 }, after)
}

/** Whether the commit is in this database's history, as far back as its log goes. */
export async function hasCommit(tables: ReadTables, { position, mark }: Point): Promise<boolean> {
  return position === 0 || (await tables.log.pick({ position }, ['mark']))?.mark === mark
}

/** Reads the head of a database that must still have the commits that a node has seen in it. */
export async function readHeadAfter(tables: ReadTables, seen: readonly Point[]): Promise<HeadRow> {
  const [head, ...found] = await Promise.all([
    readHead(tables),
    ...seen.map((point) => hasCommit(tables, point)),
  ])
  if (head.restore) throw new PicoError('node_fenced', 'the metadata database is being restored')
  const lost = seen.find((_, at) => !found[at])
  if (!lost) return head
  throw new PicoError(
    'node_fenced',
    `the metadata database has gone back: it no longer has commit ${lost.position}. Start with --restore to bring it up to date from the bucket`,
  )
}
