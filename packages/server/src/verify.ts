import { hasCode, PicoError } from '@picomq/common'
import {
  type Database,
  type RangeRow,
  rangeBytes,
  readHead,
  type StreamRow,
  storageIdProperty,
} from '@picomq/metadata'
import { type Damage, type ObjectStore, scopeStore, verifyRange } from '@picomq/s3stream'
import { JournalStore } from './journal/journal-store.js'
import { checkJournal } from './journal/read-back.js'

const rowsPerRead = 256
const streamsAtOnce = 8

export interface DamagedRecords extends Damage {
  readonly topic: string
  readonly partition: number
}

export interface Verification {
  streams: number
  bytes: number
  damaged: number
  /** Why the bucket could not restore the database, if it could not. */
  journalFault?: string | undefined
}

interface Run {
  readonly read: Database['read']
  readonly store: ObjectStore
  readonly totals: Verification
}

/**
 * Checks that the ranges of every stream cover its flushed records, and reads every block that they
 * name against its checksums. It only reads, so it may run beside the nodes.
 */
export async function verify(
  { read, bucket }: { read: Database['read']; bucket: ObjectStore },
  onDamage: (damage: DamagedRecords) => void,
): Promise<Verification> {
  const storageId = (await read(({ properties }) => properties.find({ name: storageIdProperty })))
    ?.value
  if (!storageId) throw new PicoError('not_found', 'no node has ever used this metadata database')
  const totals = { streams: 0, bytes: 0, damaged: 0 }
  const run = { read, store: scopeStore(bucket, `${storageId}/`), totals }

  const check = async ({ id, topicId, partition }: StreamRow): Promise<void> => {
    const topic = await read(({ topics }) => topics.find({ id: topicId ?? '' }))
    if (topic?.state !== 'live') return
    totals.streams++
    for await (const damage of verifyStream(run, id)) {
      totals.damaged++
      onDamage({ ...damage, topic: topic.name, partition })
    }
  }
  for (let after = 0; ; ) {
    const page = await read(({ streams }) =>
      streams.select({ id: { gt: after } }, { orderBy: ['id'], limit: rowsPerRead }),
    )
    const last = page.at(-1)
    if (!last) return { ...totals, journalFault: await journalFault(run) }
    after = last.id
    while (page.length > 0) await Promise.all(page.splice(0, streamsAtOnce).map(check))
  }
}

async function journalFault({ read, store }: Run): Promise<string | undefined> {
  const journal = new JournalStore(store)
  const { published } = await read(readHead)
  for (let fault: string | undefined, tried: string | undefined; ; ) {
    const snapshot = await journal.newestSnapshot()
    if (!snapshot) return `${store.location} has no snapshot`
    // Otherwise a newer one has come meanwhile, and what was missing had been collected.
    if (snapshot.id === tried) return fault
    tried = snapshot.id
    try {
      const end = await checkJournal(journal, snapshot)
      if (end >= published.position) return undefined
      fault = `${journal.nameOf(end + 1)} is missing, with the commits up to ${published.position}`
    } catch (error) {
      if (!hasCode(error, 'durability')) throw error
      fault = error.message
    }
  }
}

async function* verifyStream(
  { read, store, totals }: Run,
  streamId: number,
): AsyncGenerator<Damage> {
  const unchanged = ({ endOffset, objectId }: RangeRow): Promise<unknown> =>
    read(({ ranges }) => ranges.find({ streamId, endOffset, objectId }))

  for (let offset = 0, more = true; more; ) {
    const [stream, ranges] = await read(async (tables) => {
      const row = await tables.streams.find({ id: streamId })
      offset = Math.max(offset, row?.startOffset ?? 0)
      const where = { streamId, endOffset: { gt: offset } }
      return [
        row,
        await tables.ranges.select(where, { orderBy: ['endOffset'], limit: rowsPerRead }),
      ] as const
    })
    if (!stream || stream.topicId === null) return
    more = ranges.length === rowsPerRead
    for (const range of ranges) {
      if (range.startOffset > offset) yield gap(offset, range.startOffset)
      offset = Math.max(offset, range.startOffset)
      const found = await verifyRange(store, range)
      // Compaction or a trim may have let the object go meanwhile, which is no damage.
      if (found.length > 0 && !(await unchanged(range))) {
        more = true
        break
      }
      yield* found.filter(({ endOffset }) => endOffset > offset)
      totals.bytes += rangeBytes(range)
      offset = range.endOffset
    }
    if (!more && offset < stream.endOffset) yield gap(offset, stream.endOffset)
  }
}

function gap(startOffset: number, endOffset: number): Damage {
  return { startOffset, endOffset, message: 'the metadata names no object for them' }
}
