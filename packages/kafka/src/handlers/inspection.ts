// What consoles and MirrorMaker ask about a cluster.
import { hasCode } from '@picomq/common'
import { topicNameOf } from '@picomq/protocol'
import type { Leader } from '@picomq/server'
import type { Call, Handler } from '../call.js'
import { about } from '../errors.js'
import type {
  DescribeAcls,
  DescribeLogDirs,
  DescribeProducers,
  ListPartitionReassignments,
} from '../messages/index.js'
import { mapPaced, mapPartitions, uniqueBy } from '../paced.js'
import { mapAllTopics } from './listing.js'
import { validName } from './lookup.js'

/** One folder stands for the bucket, with the partitions that this node leads. */
export const describeLogDirs: Handler<typeof DescribeLogDirs> = async (request, call) => {
  const sizes = (name: string, leaders: readonly Leader[]) => ({
    name,
    partitions: leaders
      .filter(({ node }) => node?.nodeId === call.gateway.self.nodeId)
      .map(({ partition, bytes }) => ({ partitionIndex: partition, partitionSize: bytes })),
  })
  const topics =
    request.topics === null
      ? await mapAllTopics(call, (name, { leaders }) => sizes(name, leaders))
      : await mapPaced(
          uniqueBy(request.topics, ({ name }) => name),
          async ({ name, partitionIndexes }) => {
            const wanted = new Set(partitionIndexes)
            const leaders = await leadersIfSeen(name, call)
            return sizes(
              name,
              leaders.filter(({ partition }) => wanted.has(partition)),
            )
          },
        )
  return {
    results: [
      { logDir: '/bucket', topics: topics.filter(({ partitions }) => partitions.length > 0) },
    ],
  }
}

async function leadersIfSeen(kafkaName: string, { session }: Call): Promise<Leader[]> {
  const name = topicNameOf(kafkaName)
  if (name === undefined) return []
  return session.leaders(name).catch((error) => {
    if (hasCode(error, 'not_found', 'gone', 'permission_denied')) return []
    throw error
  })
}

/** As a broker with no authorizer answers. */
export const describeAcls: Handler<typeof DescribeAcls> = async (_request, call) => ({
  errorCode: call.code('SECURITY_DISABLED'),
  errorMessage: "there are no ACLs: rights come from a token's scope",
})

export const describeProducers: Handler<typeof DescribeProducers> = async (request, call) => ({
  topics: await mapPartitions(
    uniqueBy(request.topics, ({ name }) => name).map(({ name, partitionIndexes }) => ({
      name,
      partitions: [...new Set(partitionIndexes)],
    })),
    async (partitionIndex, { name }) => ({
      partitionIndex,
      ...(await call.attempt(about.topic, async () => {
        const reader = await call.session.open(validName(name), partitionIndex, 'read')
        return { activeProducers: await reader.kafkaProducers() }
      })),
    }),
  ),
})

/** A partition that changes its node has nothing to copy, so none is ever under way. */
export const listPartitionReassignments: Handler<
  typeof ListPartitionReassignments
> = async () => ({})
