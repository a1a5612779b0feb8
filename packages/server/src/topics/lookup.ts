import { hasCode, named, PicoError } from '@picomq/common'
import type { TopicRow } from '@picomq/metadata'

export function noSuchTopic(name: string): PicoError {
  return new PicoError('not_found', named`there is no topic ${{ topic: name }}`)
}

export function undefinedIfMissing(error: unknown): undefined {
  if (!hasCode(error, 'not_found', 'gone')) throw error
}

/** A pending topic is not there yet, since its create has not been answered. */
export function requireLiveTopic(name: string, topic: TopicRow | undefined): TopicRow {
  if (topic?.state === 'live') return topic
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
