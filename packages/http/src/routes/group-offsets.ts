import { PicoError } from '@picomq/common'
import { parsePartitionName, parsePosition } from '@picomq/protocol'
import { type CommittedOffset, GroupError, type PartitionFault } from '@picomq/server'
import { z } from 'zod'
import { shown } from '../exchange/values.js'
import { mayConsume, optionalText, partitionName, partitionNames } from './group-members.js'
import { whole } from './input.js'
import { operation } from './operation.js'

const partitionsMax = 10_000
const nextOffset = { error: 'the next offset to read, such as 42' }

/** A position of either protocol may come as text. */
const position = z.preprocess(
  (given) => (typeof given === 'string' ? (parsePosition(given)?.offset ?? given) : given),
  z.int(nextOffset).min(0, nextOffset),
)

/** They are counted first, since checking any number of them would hold the event loop. */
const offsetsToCommit = z.preprocess(
  (given) => {
    if (typeof given !== 'object' || Object.keys(given ?? {}).length <= partitionsMax) return given
    throw new PicoError('too_large', `a commit names at most ${partitionsMax} partitions`)
  },
  z.record(z.string(), z.strictObject({ position, metadata: optionalText })),
)

const getOffsets = operation({
  route: 'GET /:group/offsets',
  id: 'getOffsets',
  summary: 'Get the next offset to read, of every partition or of those named',
  query: z.object({ stream: partitionNames }),
  answer: z.object({
    offsets: z.record(z.string(), z.object({ position: whole, metadata: z.string() })),
  }),
  async serve({ session, params: { group }, query: { stream: names } }) {
    const partitions = names.map(parsePartitionName)
    for (const { topic } of partitions) session.require('read', topic)
    const found = await (names.length > 0
      ? session.groups.offsets(group, partitions)
      : session.groups.allOffsets(group))
    const entries = found.flatMap((it, at) =>
      isPosition(it)
        ? [[names[at] ?? partitionName(it), { position: it.offset, metadata: it.metadata }]]
        : [],
    )
    return { offsets: Object.fromEntries(entries) }
  },
})

const commit = operation({
  route: 'PUT /:group/offsets',
  id: 'commitOffsets',
  summary: 'Commit all of the offsets or none, durably',
  body: z
    .strictObject({
      offsets: offsetsToCommit,
      memberId: optionalText,
      generation: z.int().nullish(),
      instanceId: optionalText,
    })
    .refine(({ memberId, generation }) => !memberId === (generation ?? -1) < 0, {
      path: ['generation'],
      error: 'given with "memberId"',
    }),
  authorize: mayConsume,
  async serve({ session, params, body }) {
    const offsets = Object.entries(body.offsets).map(([name, { position, metadata }]) => ({
      ...parsePartitionName(name),
      offset: position,
      metadata,
    }))
    const faults = await session.groups.commit(params.group, {
      memberId: body.memberId ?? '',
      generation: body.generation ?? -1,
      instanceId: body.instanceId,
      offsets,
      atomic: true,
    })
    for (const [index, fault] of faults.entries()) {
      if (fault === undefined || fault === 'subscribed') continue
      // The session knows whether this is a 401 or a 403.
      if (fault === 'permission_denied') {
        session.require('read', offsets[index]?.topic ?? '')
      }
      throw commitError(fault, Object.keys(body.offsets)[index] as string)
    }
  },
})

export const offsetOperations = [getOffsets, commit]

/** KafkaJS resets a group by committing -1 or -2, which only it can read. */
function isPosition(found: CommittedOffset | string | undefined): found is CommittedOffset {
  return typeof found === 'object' && found.offset >= 0
}

function commitError(fault: Exclude<PartitionFault, 'subscribed'>, name: string): Error {
  const prefix = `nothing was committed, since ${shown(name)}`
  switch (fault) {
    case 'permission_denied':
      return new PicoError('permission_denied', `${prefix} is not this caller's to read`)
    case 'unknown_partition':
      return new PicoError('not_found', `${prefix} does not exist`)
    case 'metadata_too_large':
      return new PicoError('too_large', `${prefix} has over 4096 bytes of metadata`)
    case 'too_many_partitions':
      return new GroupError('group_full', `${prefix} would take it past 10000 partitions`)
  }
}
