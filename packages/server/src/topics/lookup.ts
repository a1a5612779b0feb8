import { hasCode, named, PicoError } from '@picomq/common'
import { holds, ownersOf, type ReadTables, type TopicRow } from '@picomq/metadata'

export function noSuchTopic(name: string): PicoError {
  return new PicoError('not_found', named`there is no topic ${{ topic: name }}`)
}

export function undefinedIfMissing(error: unknown): undefined {
  if (!hasCode(error, 'not_found', 'gone')) throw error
}

/** `self` is the incarnation that asks. */
export async function findLiveTopic(
  tables: ReadTables,
  { name, self }: { name: string; self: string },
): Promise<TopicRow> {
  const topic = await tables.topics.find({ name })
  if (topic?.state === 'live') return topic
  if (topic?.state === 'pending') {
    // Only its creator knows that the create has not been answered. The commit that confirmed it
    // may have been lost with a database, and then its takeover finds it in the WAL.
    const stream = await tables.streams.find({ topicId: topic.id, partition: 0 })
    if (stream && stream.owner !== self && holds((await ownersOf(tables, [stream]))(stream)))
      throw new PicoError('unavailable', named`${{ topic: name }} is being created`)
  }
  if (topic?.state !== 'tombstone') throw noSuchTopic(name)
  throw new PicoError(
    'gone',
    named`${{ topic: name }} has been deleted, and keeps its name until its forks are deleted too`,
  )
}

export function requirePartition(
  { name, partitions }: TopicRow,
  index: number | undefined,
): number {
  if (index === undefined && partitions > 1) {
    throw new PicoError(
      'bad_request',
      named`${{ topic: name }} has ${partitions} partitions: choose one from 0 to ${partitions - 1}`,
    )
  }
  if (index === undefined) return 0
  if (Number.isInteger(index) && index >= 0 && index < partitions) return index
  throw new PicoError(
    'not_found',
    named`${{ topic: name }} has no partition ${index}: its last is ${partitions - 1}`,
  )
}
