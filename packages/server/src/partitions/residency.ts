import type { Clock } from '@picomq/common'
import type { Metadata } from '@picomq/metadata'
import { chunksOf } from '../storage/catalog.js'
import type { Ownership } from './ownership.js'
import type { Partition } from './partition.js'

/** Beyond this many partitions in memory, they leave after a short rest rather than a long one. */
const comfortablePartitions = 20_000
const shortRestMs = 2000

export interface ResidencyHost {
  readonly clock: Clock
  readonly metadata: Pick<Metadata, 'execute'>
  readonly ownership: Ownership
  readonly incarnation: string
  readonly streamIdleMs: number
}

/** Takes idle partitions out of memory, and tells the metadata which expiring topics are in use. */
export async function reviewResidents(host: ResidencyHost): Promise<void> {
  const { all } = host.ownership.open
  const nowMs = host.clock.now()
  const unreported: Partition[] = []
  for (const [partition, openedAtMs] of all) {
    const restMs = all.size > comfortablePartitions ? shortRestMs : host.streamIdleMs
    const idle = partition.atRest && nowMs - Math.max(partition.activeAtMs, openedAtMs) >= restMs
    if (hasUnreportedActivity(partition)) {
      const halfLifeMs = (partition.topic.ttlMs ?? 0) / 2
      if (idle || nowMs - partition.reportedActiveAtMs >= halfLifeMs) unreported.push(partition)
    } else if (idle) host.ownership.evict(partition)
  }
  await reportActivity(host, unreported)
}

export async function reportActivity(
  { metadata, incarnation }: ResidencyHost,
  partitions: readonly Partition[],
): Promise<void> {
  for (const chunk of chunksOf(partitions.filter(hasUnreportedActivity))) {
    if (chunk.length === 0) return
    const streams = chunk.map(({ activity }) => activity)
    await metadata.execute('reportActivity', { by: incarnation, streams })
    chunk.forEach((partition, at) => {
      partition.reportedActiveAtMs = streams[at]?.activeAtMs ?? 0
    })
  }
}

function hasUnreportedActivity({ topic, activeAtMs, reportedActiveAtMs }: Partition): boolean {
  return topic.ttlMs !== null && activeAtMs > reportedActiveAtMs
}
