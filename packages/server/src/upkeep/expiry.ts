import type { Removal } from '../topics/removal.js'
import type { UpkeepHost } from './host.js'

const topicsPerStep = 500
const partitionsPerStep = 1000

/** Expires some topics, and finishes creates and deletes that were left half done. */
export async function settleDueTopics(
  { metadata, clock }: UpkeepHost,
  removal: Removal,
): Promise<boolean> {
  const due = await metadata.read(({ topics }) =>
    topics.select(
      { dueAtMs: { lte: clock.now() } },
      { orderBy: ['dueAtMs'], limit: topicsPerStep },
    ),
  )
  let partitions = 0
  const some = due.filter((topic) => {
    partitions += topic.partitions
    return partitions - topic.partitions < partitionsPerStep
  })
  if (some.length > 0) await removal.settle(some)
  return some.length > 0
}
