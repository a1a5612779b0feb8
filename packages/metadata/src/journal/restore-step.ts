import { isDeepStrictEqual } from 'node:util'
import type { Commit, RestoreStep } from '../backend.js'
import type { Tables } from '../database.js'
import type { HeadRow } from '../rows.js'
import { readHead, saveHead } from './head.js'
import { deleteSome, replay } from './writes.js'

/** Its one outcome says whether the head was the one expected. */
export async function runRestoreStep(tables: Tables, step: RestoreStep): Promise<Commit> {
  const head = await readHead(tables)
  const ended = (value: boolean, after: HeadRow): Commit => ({
    outcomes: [{ ok: true, value }],
    changes: [],
    head: after,
  })
  if (!isDeepStrictEqual(head, step.from)) return ended(false, head)
  if (step.emptyFirst && (await deleteSome(tables))) return ended(true, head)

  for (const line of step.lines ?? []) await replay(tables, line)
  const { position, mark } = step.to
  await Promise.all([
    tables.journal.delete({}),
    tables.log.delete({}),
    tables.log.insert({ position, mark, changes: [] }),
    saveHead(tables, head, step.to),
  ])
  return ended(true, step.to)
}
