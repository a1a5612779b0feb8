import { PicoError } from '@picomq/common'
import { runningIncarnations } from '../queries.js'
import type { StreamRow, TopicRow } from '../rows.js'
import type { Transaction } from '../transaction.js'
import { liveIncarnationOf } from './incarnations.js'
import {
  type Caller,
  changeOwner,
  holds,
  lastActiveMs,
  ownersOf,
  requireLive,
  toAnyone,
} from './rules.js'
import { inWaves } from './waves.js'

/** What an owner knows of a stream that SQL does not. */
export interface Activity {
  readonly streamId: number
  readonly epoch: number
  readonly activeAtMs: number
}

/** Takes a stream that nobody holds. Gives its row whoever has it, unless its topic is gone. */
export async function openStream(
  tx: Transaction,
  { by, streamId }: Caller & { streamId: number },
): Promise<{ topic: TopicRow; stream: StreamRow } | undefined> {
  await requireLive(tx, by)
  const stream = await tx.streams.find({ id: streamId })
  if (!stream || stream.topicId === null) return undefined
  const topic = await tx.topics.find({ id: stream.topicId })
  if (topic?.state !== 'live') return undefined
  const owner = (await ownersOf(tx, [stream]))(stream)
  if (holds(owner)) return { topic, stream }
  const activeAtMs = lastActiveMs(stream, owner)
  return { topic, stream: await changeOwner(tx, stream, { owner: by, activeAtMs }) }
}

/** Lets go of streams that the caller has stopped writing and has flushed. */
export async function releaseStreams(
  tx: Transaction,
  { by, streams }: Caller & { streams: readonly Activity[] },
): Promise<void> {
  await requireLive(tx, by)
  const live = (await runningIncarnations(tx)).filter(({ state }) => state === 'live')
  await inWaves(streams, async ({ streamId, epoch, activeAtMs }) => {
    const stream = await tx.streams.find({ id: streamId })
    if (stream?.owner !== by || stream.epoch !== epoch) return
    await changeOwner(tx, stream, {
      owner: live.find(({ nodeId }) => nodeId === stream.recallTo)?.id ?? null,
      activeAtMs: Math.max(activeAtMs, stream.activeAtMs),
    })
    if (stream.topicId !== null) tx.announce({ kind: 'topic', topicId: stream.topicId })
  })
}

/** Asks the owners of a topic's streams to let go, but for the one that is `spared`. */
export async function recallTopic(
  tx: Transaction,
  { topicId, spared }: { topicId: string; spared: string | null },
): Promise<void> {
  const streams = await tx.streams.skim({ topicId })
  const ownerOf = await ownersOf(tx, streams)
  const held = streams.filter((stream) => holds(ownerOf(stream)) && stream.owner !== spared)
  await inWaves(held, ({ id }) => tx.streams.update({ id }, { recallTo: toAnyone }))
  if (held.length > 0) tx.announce({ kind: 'recalls' })
}

/** Asks the other owners of a topic's streams to open them again, and so to read its settings again. */
export async function reopenTopic(
  tx: Transaction,
  { by, topicId }: Caller & { topicId: string },
): Promise<void> {
  const streams = await tx.streams.skim({ topicId, recallTo: null })
  const ownerOf = await ownersOf(tx, streams)
  const held = streams.filter((stream) => holds(ownerOf(stream)) && stream.owner !== by)
  await inWaves(held, (stream) =>
    tx.streams.update({ id: stream.id }, { recallTo: ownerOf(stream)?.nodeId }),
  )
  if (held.length > 0) tx.announce({ kind: 'recalls' })
}

export async function requestTransfer(
  tx: Transaction,
  { topicId, partition, toNode }: { topicId: string; partition: number; toNode: number },
): Promise<void> {
  const target = await liveIncarnationOf(tx, toNode)
  if (target.weight === 0)
    throw new PicoError('conflict', `node ${toNode} has 0 slots, so it takes no streams`)
  const stream = await tx.streams.find({ topicId, partition })
  if (!stream || (await tx.topics.find({ id: topicId }))?.state !== 'live') {
    throw new PicoError('not_found', 'the topic has been deleted')
  }
  if (stream.owner === target.id && stream.recallTo === null) return

  const owner = (await ownersOf(tx, [stream]))(stream)
  if (holds(owner)) {
    await tx.streams.update({ id: stream.id }, { recallTo: toNode })
    tx.announce({ kind: 'recalls' })
  } else {
    await changeOwner(tx, stream, { owner: target.id, activeAtMs: lastActiveMs(stream, owner) })
  }
}

/** Reports reads and writes of topics that expire when idle. */
export async function reportActivity(
  tx: Transaction,
  { by, streams }: Caller & { streams: readonly Activity[] },
): Promise<void> {
  await requireLive(tx, by)
  await inWaves(streams, async ({ streamId, activeAtMs }) => {
    const stream = await tx.streams.find({ id: streamId })
    if (!stream || stream.topicId === null || stream.activeAtMs >= activeAtMs) return
    await tx.streams.update({ id: streamId }, { activeAtMs })
    const topic = await tx.topics.find({ id: stream.topicId })
    if (topic?.state !== 'live' || topic.ttlMs === null) return
    const dueAtMs = activeAtMs + topic.ttlMs
    await tx.topics.update({ id: topic.id, dueAtMs: { lt: dueAtMs } }, { dueAtMs })
  })
}
