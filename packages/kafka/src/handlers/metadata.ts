import { hasCode } from '@picomq/common'
import { kafkaNameOf, topicNameOf } from '@picomq/protocol'
import type { Leader, Session, Topic } from '@picomq/server'
import type { Call, Handler } from '../call.js'
import { about, KafkaError } from '../errors.js'
import type { DescribeCluster, Metadata } from '../messages/index.js'
import { mapPaced, uniqueBy } from '../paced.js'
import type { ItemOf, ResponseOf } from '../wire/api.js'
import { errorCodes } from '../wire/error-codes.js'
import { zeroUuid } from '../wire/fields.js'
import { authorizedOperations } from './authorized.js'
import { mapAllTopics } from './listing.js'
import { type Broker, brokerOf, topicById, validName } from './lookup.js'
import { contentType, newPartitionsMax } from './topics.js'

type TopicAnswer = ItemOf<ResponseOf<typeof Metadata>['topics']>

export const metadata: Handler<typeof Metadata> = async (request, call) => {
  const { topics, allowAutoTopicCreation } = request
  const all = topics === null || (call.version === 0 && topics.length === 0)
  const creations = { left: allowAutoTopicCreation ? newPartitionsMax : undefined }
  const wanted = uniqueBy(topics ?? [], ({ name, topicId }) => name || topicId)
  const answers = all
    ? await mapAllTopics(call, (name, { id, leaders }) => ({
        name,
        topicId: id,
        partitions: leaders.map(describePartition),
      }))
    : await mapPaced(wanted, ({ name, topicId }) =>
        name || topicId === zeroUuid
          ? describeByName(name ?? '', creations, call)
          : describeById(topicId, call),
      )
  const { grant } = call.session
  const withRights = async (topic: TopicAnswer): Promise<TopicAnswer> => ({
    ...topic,
    topicAuthorizedOperations: authorizedOperations(
      grant,
      'topic',
      topicNameOf(topic.name ?? '') ?? '',
    ),
  })
  return {
    topics: request.includeTopicAuthorizedOperations
      ? await mapPaced(answers, withRights)
      : answers,
    clusterAuthorizedOperations: clusterRights(request, call),
    // Read last, so that it has every leader named above.
    brokers: brokersOf(call),
    clusterId: call.gateway.clusterName,
    controllerId: call.gateway.self.nodeId,
  }
}

/** `creations.left` counts down the topics that this request may create, if it may create any. */
async function describeByName(
  kafkaName: string,
  creations: { left: number | undefined },
  call: Call,
): Promise<TopicAnswer> {
  const { session } = call
  const answer = await call.attempt(about.metadata, async () => {
    const name = validName(kafkaName)
    const topic = await session.topic(name).catch((error: unknown) => {
      if (creations.left === undefined || !hasCode(error, 'not_found')) throw error
      if (creations.left-- > 0) return createMissing(session, name)
      throw new KafkaError('LEADER_NOT_AVAILABLE', 'too many new topics in one request')
    })
    return describe(topic, session)
  })
  return { name: kafkaName, ...answer }
}

async function createMissing(session: Session, name: string): Promise<Topic> {
  try {
    return (await session.create(name, { settings: { contentType } })).topic
  } catch (error) {
    if (hasCode(error, 'conflict')) return session.topic(name)
    throw error
  }
}

async function describeById(topicId: string, call: Call): Promise<TopicAnswer> {
  const answer = await call.attempt(about.topicId, async () =>
    describe(await topicById(call.session, topicId), call.session),
  )
  return { name: null, topicId, ...answer }
}

async function describe({ id, name }: Topic, session: Session): Promise<TopicAnswer> {
  const partitions = (await session.leaders(name)).map(describePartition)
  return { name: kafkaNameOf(name), topicId: id, partitions }
}

function describePartition({ partition, node, epoch }: Leader): ItemOf<TopicAnswer['partitions']> {
  if (node === undefined || node.kafkaAddress === null) {
    return { partitionIndex: partition, errorCode: errorCodes.LEADER_NOT_AVAILABLE, leaderId: -1 }
  }
  const only = [node.nodeId]
  return {
    partitionIndex: partition,
    leaderId: node.nodeId,
    leaderEpoch: epoch,
    replicaNodes: only,
    isrNodes: only,
  }
}

/** A node that is stopping sends its clients to the others. */
function brokersOf({ gateway }: Call): Broker[] {
  const all = gateway.nodes().flatMap((node) => brokerOf(node) ?? [])
  const others = all.filter(({ nodeId }) => nodeId !== gateway.self.nodeId)
  return gateway.stopping.aborted && others.length > 0 ? others : all
}

function clusterRights(
  request: { includeClusterAuthorizedOperations: boolean },
  { session }: Call,
): number | undefined {
  if (!request.includeClusterAuthorizedOperations) return undefined
  return authorizedOperations(session.grant, 'cluster')
}

const endpoint = { brokers: 1, controllers: 2 } as const

export const describeCluster: Handler<typeof DescribeCluster> = (request, call) =>
  call.attempt(about.cluster, async () => {
    if (request.endpointType !== endpoint.brokers) {
      const known = request.endpointType === endpoint.controllers
      const code = known ? 'MISMATCHED_ENDPOINT_TYPE' : 'UNSUPPORTED_ENDPOINT_TYPE'
      throw new KafkaError(code, 'this is a broker, and there are no separate controllers')
    }
    return {
      clusterId: call.gateway.clusterName,
      controllerId: call.gateway.self.nodeId,
      clusterAuthorizedOperations: clusterRights(request, call),
      brokers: brokersOf(call).map((broker) => ({ ...broker, brokerId: broker.nodeId })),
    }
  })
