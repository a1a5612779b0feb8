import { holds, ownersOf, type ReadTables, type TopicRow } from '@picomq/metadata'
import type { Leader } from '../api/topic.js'
import { addressOf, type ClusterView } from '../cluster/view.js'

/** Who serves each partition of each topic, or will when it is next opened. */
export async function leadersOf(
  tables: ReadTables,
  cluster: ClusterView,
  topics: readonly Pick<TopicRow, 'id' | 'name'>[],
): Promise<Leader[][]> {
  const streams = await Promise.all(
    topics.map(({ id }) => tables.streams.skim({ topicId: id }, { orderBy: ['partition'] })),
  )
  const ownerOf = await ownersOf(tables, streams.flat())
  return topics.map(({ name }, at) =>
    (streams[at] ?? []).map((stream) => {
      const { partition, epoch, bytes } = stream
      const owner = ownerOf(stream)
      if (holds(owner))
        return {
          partition,
          bytes,
          epoch,
          node: owner.state === 'live' ? addressOf(owner) : undefined,
        }
      return { partition, bytes, epoch: epoch + 1, node: addressOf(cluster.place(name, partition)) }
    }),
  )
}
