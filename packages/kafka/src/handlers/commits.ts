import { kafkaNameOf, topicNameOf } from '@picomq/protocol'
import type { CommittedOffset, PartitionFault, TopicPartition } from '@picomq/server'
import type { Call, Handler } from '../call.js'
import { about, partitionFaults } from '../errors.js'
import type { OffsetCommit, OffsetDelete, OffsetFetch } from '../messages/index.js'
import { mapPaced, regroup, uniqueBy } from '../paced.js'
import type { ItemOf, RequestOf, ResponseOf } from '../wire/api.js'

interface Named<Partition> {
  readonly name: string
  readonly partitions: readonly Partition[]
}

type Indexed = { readonly partitionIndex: number }
type WantedOffsets = RequestOf<typeof OffsetFetch>['topics']
type GroupOffsets = ItemOf<ResponseOf<typeof OffsetFetch>['groups']>
type FetchedOffset = ItemOf<ItemOf<GroupOffsets['topics']>['partitions']>

/**
 * Asks the coordinator about all partitions at once, and sorts its answers by topic again. It is not
 * asked about a name that no topic can have.
 */
async function askAbout<Partition extends Indexed, Answer, Result>(
  topics: readonly Named<Partition>[],
  ask: (partitions: (Partition & TopicPartition)[]) => Promise<readonly Answer[]>,
  toResult: (answer: Answer | 'unknown_partition') => Result,
): Promise<Named<Result & Indexed>[]> {
  const all = topics.flatMap(({ name, partitions }) => {
    const topic = topicNameOf(name) ?? ''
    return partitions.map((one) => ({ ...one, topic, partition: one.partitionIndex }))
  })
  const answers = await ask(all.filter(({ topic }) => topic !== ''))
  let next = 0
  const results = all.map(({ topic, partitionIndex }) => ({
    partitionIndex,
    ...toResult(topic === '' ? 'unknown_partition' : (answers[next++] as Answer)),
  }))
  return regroup(topics, results)
}

/** For messages that can report a failure only on each partition. */
function eachWith<Result>(
  topics: readonly Named<Indexed>[],
  result: Result,
): Named<Result & Indexed>[] {
  return topics.map(({ name, partitions }) => ({
    name,
    partitions: partitions.map(({ partitionIndex }) => ({ partitionIndex, ...result })),
  }))
}

function outcomeOf(fault: PartitionFault | undefined, call: Call): { errorCode?: number } {
  return { errorCode: fault && call.code(partitionFaults[fault]) }
}

/** The next commit starts once this one has its place in the log, and need not wait for its write. */
export const offsetCommit: Handler<typeof OffsetCommit> = (request, call) =>
  new Promise((answer) => {
    void call.peer.writes.inTurn(
      () => new Promise<void>((endTurn) => answer(commit(request, call, endTurn).finally(endTurn))),
    )
  })

async function commit(
  request: RequestOf<typeof OffsetCommit>,
  call: Call,
  onQueued: () => void,
): Promise<ResponseOf<typeof OffsetCommit>> {
  try {
    const topics = await askAbout(
      request.topics,
      (partitions) =>
        call.session.groups.commit(request.groupId, {
          // With no generation it speaks for no member, whatever id it gives.
          memberId: request.generationIdOrMemberEpoch < 0 ? '' : request.memberId,
          instanceId: request.groupInstanceId,
          generation: request.generationIdOrMemberEpoch,
          offsets: partitions.map((one) => ({
            topic: one.topic,
            partition: one.partition,
            offset: one.committedOffset,
            leaderEpoch: one.committedLeaderEpoch,
            metadata: one.committedMetadata,
          })),
          onQueued,
        }),
      (fault) => outcomeOf(fault, call),
    )
    return { topics }
  } catch (error) {
    return { topics: eachWith(request.topics, call.refusal(error, about.group)) }
  }
}

export const offsetDelete: Handler<typeof OffsetDelete> = (request, call) =>
  call.attempt(about.group, async () => ({
    topics: await askAbout(
      request.topics,
      (partitions) => call.session.groups.deleteOffsets(request.groupId, partitions),
      (fault) => outcomeOf(fault, call),
    ),
  }))

export const offsetFetch: Handler<typeof OffsetFetch> = async (request, call) => {
  if (call.version < 8) return offsetsOf(request.groupId, request.topics, call)
  const groups = uniqueBy(request.groups, ({ groupId }) => groupId)
  return {
    groups: await mapPaced(groups, ({ groupId, topics }) => offsetsOf(groupId, topics, call)),
  }
}

async function offsetsOf(
  groupId: string,
  wanted: WantedOffsets,
  call: Call,
): Promise<GroupOffsets> {
  const named = wanted?.map(({ name, partitionIndexes }) => ({
    name,
    partitions: [...new Set(partitionIndexes)].map((partitionIndex) => ({ partitionIndex })),
  }))
  try {
    const groups = call.session.groups
    if (named === undefined) return { groupId, topics: byTopic(await groups.allOffsets(groupId)) }
    const topics = await askAbout(
      named,
      (partitions) => groups.offsets(groupId, partitions),
      (answer) => {
        if (typeof answer === 'object') return fetched(answer)
        return {
          committedOffset: -1,
          ...(answer === 'permission_denied' && outcomeOf(answer, call)),
        }
      },
    )
    return { groupId, topics }
  } catch (error) {
    const { errorCode } = call.refusal(error, about.offsets)
    return { groupId, errorCode, topics: eachWith(named ?? [], { errorCode, committedOffset: -1 }) }
  }
}

function fetched({ partition, offset, leaderEpoch, metadata }: CommittedOffset): FetchedOffset {
  return {
    partitionIndex: partition,
    committedOffset: offset,
    committedLeaderEpoch: leaderEpoch,
    metadata,
  }
}

function byTopic(commits: readonly CommittedOffset[]): Named<FetchedOffset>[] {
  const topics = new Map<string, FetchedOffset[]>()
  for (const commit of commits) {
    const name = kafkaNameOf(commit.topic)
    if (name === undefined) continue
    const partitions = topics.get(name) ?? []
    topics.set(name, partitions)
    partitions.push(fetched(commit))
  }
  return [...topics].map(([name, partitions]) => ({ name, partitions }))
}
