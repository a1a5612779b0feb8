import type { CommandBatch } from '../backend.js'
import type { Tables } from '../database.js'
import type { Change, HeadRow } from '../rows.js'
import { saveHead } from './head.js'

/** A node that falls this far behind drops its caches, and can no longer vouch for the database. */
const logRowsKept = 20_000

export interface Entry {
  /** Each as JSON. */
  readonly writes: readonly string[]
  readonly changes: readonly Change[]
  /** Whether it must be published before it is acted on. */
  readonly awaited: boolean
}

/** Ends a commit: numbers it if it changed anything, and lets go of what has been published. */
export async function appendToJournal(
  tables: Tables,
  before: HeadRow,
  { mark, published }: CommandBatch,
  { writes, changes, awaited }: Entry,
): Promise<HeadRow> {
  const { log, journal } = tables
  const statements: Promise<void>[] = []
  let head = before
  if (published && published.position > head.published.position) {
    head = { ...head, published }
    statements.push(
      journal.delete({ position: { lte: published.position } }),
      log.delete({ position: { lt: published.position - logRowsKept } }),
    )
  }
  if (writes.length > 0 || changes.length > 0) {
    const position = head.position + 1
    const text = `[${writes.join()}]`
    statements.push(
      log.insert({ position, mark, changes }),
      journal.insert({ position, mark, bytesBefore: head.bytes, writes: text }),
    )
    const bytes = head.bytes + text.length
    head = { ...head, position, mark, bytes, awaited: awaited ? position : head.awaited }
  }
  if (head !== before) await Promise.all([...statements, saveHead(tables, before, head)])
  return head
}
