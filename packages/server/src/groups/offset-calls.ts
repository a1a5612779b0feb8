import { mediumClaimBytes } from '@picomq/common'
import {
  type CommittedOffset,
  GroupError,
  type Groups,
  type OffsetCommit,
  type PartitionFault,
} from '../api/groups.js'
import type { Topic } from '../api/topic.js'
import type { Coordinator } from '../coordination/coordinator.js'
import { type Caller, type Resolved, unlessMissing } from './caller.js'
import type { Group } from './group.js'
import type { GroupHost } from './host.js'
import { offsetMetadataBytesMax } from './limits.js'
import { lookUpEach } from './look-up.js'
import { asMember } from './member-calls.js'
import { keyOf, type StoredOffset } from './offset-record.js'

type OffsetCalls = Pick<Groups, 'commit' | 'offsets' | 'allOffsets' | 'deleteOffsets'>

export function offsetCalls(coordinator: Coordinator<Group>, caller: Caller): OffsetCalls {
  const stored = (id: string): Promise<ReadonlyMap<string, StoredOffset>> =>
    unlessMissing(
      coordinator.use(id, { create: false }, ({ log }) => log.current()),
      () => new Map(),
    )

  return {
    async commit(name, request) {
      const id = caller.group(name, 'consume')
      const { memberId, generation, offsets, atomic } = request
      const resolved = await caller.resolve(offsets)
      const outcomes = offsets.map((offset, index) => toStored(offset, resolved[index] as Resolved))
      const sound = outcomes.filter(accepted)
      const worthWriting = (set: readonly StoredOffset[]): boolean =>
        set.length > 0 && (!atomic || set.length === offsets.length)
      const fromOutside = memberId === '' && generation < 0
      if (fromOutside && !worthWriting(sound)) return outcomes.map(faultOf)

      const topics = resolved.filter(accepted).map(({ topic }) => topic)
      return asMember(coordinator, id, { memberId, create: fromOutside }, async (group) => {
        await group.log.makeRoom(sound)
        if (!fromOutside) group.checkCommit(request, topics)
        else if (group.members.roster.size > 0) {
          const message = 'the group has members, and only they may commit: stop them first'
          throw new GroupError('members_only', message)
        }
        const fits = group.log.fits(sound)
        const set = sound.filter((_, index) => fits[index])
        const { protocolType } = group
        const written = worthWriting(set) && group.log.write({ protocolType, set, remove: [] })
        request.onQueued?.()
        await written
        const fitted = new Set(set)
        return outcomes.map((each) =>
          accepted(each) && !fitted.has(each) ? 'too_many_partitions' : faultOf(each),
        )
      })
    },

    async offsets(name, partitions) {
      const id = caller.group(name, 'describe_group')
      const resolved = await caller.resolve(partitions)
      const offsets = await stored(id)
      const found = resolved.map((each) => {
        if (each === 'permission_denied') return each
        if (each === 'unknown_partition') return undefined
        const offset = offsets.get(keyOf(each))
        return offset && caller.visible([toCommitted(offset, each.topic)])[0]
      })
      await roomToAnswer(caller.host, found)
      return found
    },

    async allOffsets(name) {
      const offsets = [...(await stored(caller.group(name, 'describe_group'))).values()]
      const topics = await lookUpEach(
        offsets.map(({ topicId }) => topicId),
        (id) => caller.host.topicWithId(id),
      )
      const committed = offsets.flatMap((offset) => {
        const topic = topics.get(offset.topicId)
        return topic ? [toCommitted(offset, topic)] : []
      })
      await roomToAnswer(caller.host, committed)
      return caller
        .visible(committed)
        .sort((a, b) =>
          a.topic === b.topic ? a.partition - b.partition : a.topic < b.topic ? -1 : 1,
        )
    },

    async deleteOffsets(name, partitions) {
      const id = caller.group(name, 'delete_group')
      const resolved = await caller.resolve(partitions)
      return coordinator.use(id, { create: false }, async (group) => {
        const subscribed = group.subscribedTopics()
        if (!subscribed) {
          throw new GroupError('non_empty_group', 'the group has members that are not consumers')
        }
        const outcomes = resolved.map((each) =>
          accepted(each) && subscribed.has(each.topic.name) ? 'subscribed' : each,
        )
        const remove = outcomes.filter(accepted)
        if (remove.length > 0) await group.log.write({ protocolType: '', set: [], remove })
        return outcomes.map(faultOf)
      })
    },
  }
}

/** A frontend charges for an answer once it is encoded. Until then, large ones take turns here. */
async function roomToAnswer(
  { memory: { responses }, clock }: GroupHost,
  offsets: readonly (CommittedOffset | string | undefined)[],
): Promise<void> {
  let bytes = 0
  for (const offset of offsets) if (typeof offset === 'object') bytes += offset.metadata.length
  if (bytes <= mediumClaimBytes) return
  const account = responses.open()
  try {
    await account.reserve(bytes)
    if (responses.held - bytes > responses.bytesMax) throw responses.refusal()
  } finally {
    clock.defer(() => account.close())
  }
}

function accepted<Each>(outcome: Each): outcome is Exclude<Each, string> {
  return typeof outcome !== 'string'
}

function faultOf(outcome: object | PartitionFault): PartitionFault | undefined {
  return typeof outcome === 'string' ? outcome : undefined
}

function toStored(commit: OffsetCommit, target: Resolved): StoredOffset | PartitionFault {
  if (!accepted(target)) return target
  const metadata = commit.metadata ?? ''
  if (Buffer.byteLength(metadata) > offsetMetadataBytesMax) return 'metadata_too_large'
  const { offset, leaderEpoch = -1 } = commit
  return { topicId: target.topicId, partition: target.partition, offset, leaderEpoch, metadata }
}

function toCommitted(stored: StoredOffset, { name, partitions }: Topic): CommittedOffset {
  const { partition, offset, leaderEpoch, metadata } = stored
  return { topic: name, partition, partitions, offset, leaderEpoch, metadata }
}
