import {
  namedBytes,
  type RangeRow,
  type ReadTables,
  type RetentionStep,
  type StreamRow,
  type TopicRow,
} from '@picomq/metadata'
import { blocksOf, isEngineError, type PlacedBlock } from '@picomq/s3stream'
import { skewMaxMs } from '../partitions/appender.js'
import type { UpkeepHost } from './host.js'

const streamsPerStep = 16
const rangesPerStep = 256
const damagedRetryMs = 60 * 60 * 1000
/** A stream is looked at again after a twentieth of its retention, within these bounds. */
const revisitMs = { min: 1000, max: 60 * 60 * 1000 }

interface Due {
  readonly topic: TopicRow
  readonly stream: StreamRow
  readonly ranges: readonly RangeRow[]
}

/** Trims some streams that have outgrown or outlived their retention. Gives whether there were any. */
export async function applyRetention(host: UpkeepHost): Promise<boolean> {
  const { metadata, clock } = host
  const due = await metadata.read((tables) => readDue(tables, clock.now()))
  await Promise.all(
    due.map(async (item) => {
      const { retentionMs, retentionBytes } = item.topic
      const { id: streamId, endOffset } = item.stream
      const seen = { endOffset, retentionMs, retentionBytes }
      await metadata.execute('applyRetention', {
        streamId,
        seen,
        ...(await findCut(host, item)),
      })
    }),
  )
  return due.length > 0
}

async function readDue(tables: ReadTables, nowMs: number): Promise<Due[]> {
  const streams = await tables.streams.select(
    { retainAtMs: { lte: nowMs } },
    { orderBy: ['retainAtMs'], limit: streamsPerStep },
  )
  const due = await Promise.all(
    streams.map(async (stream) => {
      const topic = await tables.topics.find({ id: stream.topicId ?? '' })
      const ranges = await tables.ranges.select(
        { streamId: stream.id },
        { orderBy: ['endOffset'], limit: rangesPerStep },
      )
      return topic ? [{ topic, stream, ranges }] : []
    }),
  )
  return due.flat()
}

type Cut = Pick<RetentionStep, 'offset' | 'retainAtMs'>

/** An append goes once it is too old, or once those after it hold the bytes to be kept. */
async function findCut(host: UpkeepHost, { topic, stream, ranges }: Due): Promise<Cut> {
  const { retentionMs, retentionBytes } = topic
  const nowMs = host.clock.now()
  const goes = (timeMs: number, bytesAfter: number): boolean =>
    timeMs + (retentionMs ?? Infinity) <= nowMs || bytesAfter >= (retentionBytes ?? Infinity)

  let offset = stream.startOffset
  let bytesAfter = stream.bytes
  for (const range of ranges) {
    const bytes = namedBytes(range)
    for (const [index, block] of blocksOf(range).entries()) {
      bytesAfter -= bytes[index] ?? 0
      // A time from a wrong clock must not shield all that follows. The block goes with a later one.
      if (block.timeMs > nowMs + skewMaxMs && !goes(block.timeMs, bytesAfter)) continue
      if (block.endOffset > offset && !goes(block.timeMs, bytesAfter)) {
        const mayCut = retentionMs !== null || goes(block.timeMs, bytesAfter + block.length - 1)
        if (!mayCut) return { offset, retainAtMs: null }
        return cutWithin(host, block, { offset, bytesAfter, goes, retentionMs })
      }
      offset = Math.max(offset, block.endOffset)
    }
  }
  return { offset, retainAtMs: ranges.length < rangesPerStep ? null : nowMs + revisitMs.min }
}

async function cutWithin(
  { engine, clock, logger }: UpkeepHost,
  block: PlacedBlock,
  rule: {
    offset: number
    bytesAfter: number
    retentionMs: number | null
    goes: (timeMs: number, bytesAfter: number) => boolean
  },
): Promise<Cut> {
  let { offset, bytesAfter } = rule
  let keptTimeMs = block.timeMs
  try {
    const entries = (await engine.readBlock(block)).filter(
      (entry) => entry.baseOffset < block.endOffset,
    )
    for (const entry of entries.reverse()) {
      if (entry.endOffset <= offset) break
      if (rule.goes(entry.timeMs, bytesAfter)) offset = entry.endOffset
      else keptTimeMs = entry.timeMs
      bytesAfter += entry.length
    }
  } catch (error) {
    if (!isEngineError(error, 'damaged')) throw error
    logger.error('retention cannot read a block', { error })
    return { offset, retainAtMs: clock.now() + damagedRetryMs }
  }
  if (rule.retentionMs === null) return { offset, retainAtMs: null }
  const pauseMs = Math.min(Math.max(Math.ceil(rule.retentionMs / 20), revisitMs.min), revisitMs.max)
  return {
    offset,
    retainAtMs: Math.max(
      Math.min(keptTimeMs, clock.now()) + rule.retentionMs,
      clock.now() + pauseMs,
    ),
  }
}
