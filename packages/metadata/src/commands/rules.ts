import { PicoError } from '@picomq/common'
import type { ReadTables } from '../database.js'
import type { IncarnationRow, StreamRow, StreamSummary, TopicRow } from '../rows.js'
import type { Transaction } from '../transaction.js'

/** The value of `recallTo` that asks an owner to let go, to nobody in particular. */
export const toAnyone = -1

export interface Caller {
  /** The incarnation that gives the command. */
  readonly by: string
}

export async function requireLive(tx: Transaction, id: string): Promise<IncarnationRow> {
  const row = await tx.incarnations.find({ id })
  if (row?.state !== 'live')
    throw new PicoError('node_fenced', 'another node has taken over from this one')
  return row
}

/** Looks up the owners of streams, each incarnation once. */
export async function ownersOf(
  tables: ReadTables,
  streams: readonly StreamSummary[],
): Promise<(stream: StreamSummary) => IncarnationRow | undefined> {
  const owners = new Map<string | null, IncarnationRow | undefined>()
  for (const { owner } of streams) {
    if (owner === null || owners.has(owner)) continue
    owners.set(owner, await tables.incarnations.find({ id: owner }))
  }
  return (stream) => owners.get(stream.owner)
}

/** A fenced owner still holds its streams, since its WAL may have records that SQL has not. */
export function holds(owner: IncarnationRow | undefined): owner is IncarnationRow {
  return owner !== undefined && owner.state !== 'ended'
}

/** A takeover restarts the idle clock, since the reads that the owner saw died with it. */
export function lastActiveMs(stream: StreamSummary, owner: IncarnationRow | undefined): number {
  return Math.max(stream.activeAtMs, owner?.takenOverAtMs ?? 0)
}

/** Gives a stream to `owner` in a new epoch, or to nobody. */
export async function changeOwner(
  tx: Transaction,
  stream: StreamRow,
  next: { owner: string | null; activeAtMs: number },
): Promise<StreamRow> {
  const epoch = next.owner === null ? stream.epoch : stream.epoch + 1
  const changes = { ...next, epoch, absorbedSlot: -1, recallTo: null }
  await tx.streams.update({ id: stream.id }, changes)
  if (stream.owner !== null) await tx.add(`placed:${stream.owner}`, -1)
  if (next.owner !== null) await tx.add(`placed:${next.owner}`, 1)
  return { ...stream, ...changes }
}

/** Hidden topics are not counted. */
export async function countTopic(tx: Transaction, topic: TopicRow, amount: number): Promise<void> {
  if (!topic.name.startsWith('/_')) await tx.add('topics', amount)
}

export async function setProperty(tx: Transaction, name: string, value: unknown): Promise<void> {
  await tx.properties.delete({ name })
  await tx.properties.insert({ name, value: JSON.stringify(value) })
}
