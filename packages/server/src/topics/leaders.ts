import { holds, ownersOf, type ReadTables, type TopicRow } from '@picomq/metadata'
import type { Leader } from '../api/topic.js'
import { addressOf, type ClusterView } from '../cluster/view.js'

/** Who serves each partition of a topic, or will when it is next opened. */
export async function leadersOf(
  tables: ReadTables,
  cluster: ClusterView,
  { id: topicId, name }: Pick<TopicRow, 'id' | 'name'>,
): Promise<Leader[]> {
  const streams = await tables.streams.skim({ topicId }, { orderBy: ['partition'] })
  const ownerOf = await ownersOf(tables, streams)
  return streams.map((stream) => {
    const { partition, epoch } = stream
    const owner = ownerOf(stream)
    if (holds(owner))
      return { partition, epoch, node: owner.state === 'live' ? addressOf(owner) : undefined }
    return { partition, epoch: epoch + 1, node: addressOf(cluster.place(name, partition)) }
  })
}
