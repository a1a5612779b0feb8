import {
  namedBytes,
  type RangeRow,
  type ReadTables,
  type RetentionStep,
  type StreamSummary,
  type TopicRow,
} from '@picomq/metadata'
import { blocksOf, inWindow, isEngineError, type PlacedBlock } from '@picomq/s3stream'
import { skewMaxMs } from '../partitions/appender.js'
import { retentionLagMs } from '../partitions/expired-records.js'
import type { UpkeepHost } from './host.js'

const streamsPerStep = 500
const rangesPerStream = 32
const blockReadsAtOnce = 16
/** A block is read, to be cut, only if waiting for all of it would keep a record this much too long. */
const keptMinMs = 60_000
const damagedRetryMs = 60 * 60 * 1000

interface Due {
  readonly topic: TopicRow
  readonly stream: StreamSummary
  readonly ranges: readonly RangeRow[]
}

/** Trims some streams that have outgrown or outlived their retention. Gives whether there were any. */
export async function applyRetention(host: UpkeepHost): Promise<boolean> {
  const { metadata, clock } = host
  const due = await metadata.read((tables) => readDue(tables, clock.now()))
  if (due.length === 0) return false
  const steps: RetentionStep[] = []
  await inWindow(
    due,
    () => blockReadsAtOnce,
    async (item) => {
      const { retentionMs, retentionBytes } = item.topic
      const { id: streamId, endOffset } = item.stream
      const seen = { endOffset, retentionMs, retentionBytes }
      steps.push({ streamId, seen, ...(await findCut(host, item)) })
    },
  )
  await metadata.execute('applyRetention', { steps })
  return true
}

async function readDue(tables: ReadTables, nowMs: number): Promise<Due[]> {
  const streams = await tables.streams.skim(
    { retainAtMs: { lte: nowMs } },
    { orderBy: ['retainAtMs'], limit: streamsPerStep },
  )
  const due = await Promise.all(
    streams.map(async (stream) => {
      const topic = await tables.topics.find({ id: stream.topicId ?? '' })
      const ranges = await tables.ranges.select(
        { streamId: stream.id },
        { orderBy: ['endOffset'], limit: rangesPerStream },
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
        const byAgeAtMs = ageCutAtMs(block, retentionMs)
        const bySize = bytesAfter + block.length - 1 >= (retentionBytes ?? Infinity)
        if (!bySize && retentionMs === null) return { offset, retainAtMs: null }
        if (!bySize && byAgeAtMs > nowMs) {
          return {
            offset,
            retainAtMs: Math.max(byAgeAtMs, nowMs + retentionLagMs(retentionMs ?? 0)),
          }
        }
        return cutWithin(host, block, { offset, bytesAfter, goes, retentionMs })
      }
      offset = Math.max(offset, block.endOffset)
    }
  }
  return { offset, retainAtMs: ranges.length < rangesPerStream ? null : nowMs }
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
  const nowMs = clock.now()
  const { timeMs } = block
  const atMs = ageCutAtMs({ timeMs, spanMs: timeMs - keptTimeMs }, rule.retentionMs)
  const latestMs = nowMs + rule.retentionMs
  return {
    offset,
    retainAtMs: Math.max(Math.min(atMs, latestMs), nowMs + retentionLagMs(rule.retentionMs)),
  }
}

/** When all of a block has expired, or its first entry has been kept for too long since. */
function ageCutAtMs(
  { timeMs, spanMs = Infinity }: Pick<PlacedBlock, 'timeMs' | 'spanMs'>,
  retentionMs: number | null,
): number {
  if (retentionMs === null) return Infinity
  return (
    timeMs + retentionMs + Math.min(Math.max(Math.ceil(retentionMs / 20), keptMinMs) - spanMs, 0)
  )
}
