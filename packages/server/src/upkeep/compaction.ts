import {
  type ObjectRow,
  type RangeRow,
  type ReadTables,
  rangeBytes,
  type StreamSummary,
} from '@picomq/metadata'
import type { Copy } from '@picomq/s3stream'
import { chunksOf, sizeOf } from '../storage/catalog.js'
import type { UpkeepHost } from './host.js'
import { liveBytesOf, planMerges } from './merge-plan.js'

/** One job holds about this much in memory. */
const jobBytesMax = 32 * 1024 * 1024
/** What a range counts for beyond its bytes, so that a job of tiny ones is short too. */
const rangeWeightBytes = 8 * 1024
const rangesPerPage = 1024
const streamsPerJob = 256
const streamsPerRead = 16
const objectsPerJob = 64
const rangesPerStream = 1024
/** Beyond a stream's new small ranges, this many earlier ones may join them. */
const earlierRanges = 32
const damagedRetryMs = 60 * 60 * 1000

/** Merges the small ranges of some streams. Gives whether any stream was due. */
export async function mergeSmallRanges(host: UpkeepHost): Promise<boolean> {
  const { metadata } = host
  const due = await metadata.read(({ streams }) =>
    streams.skim({ compactAtMs: { gte: 0 } }, { orderBy: ['compactAtMs'], limit: streamsPerJob }),
  )
  if (due.length === 0) return false

  const groups: RangeRow[][] = []
  const planned: { stream: StreamSummary; complete: boolean }[] = []
  let room = jobBytesMax
  for await (const { stream, newest } of newestRanges(host, due)) {
    const merges = planMerges(newest)
    let complete = merges.length === 0 || newest.length < rangesPerStream
    for (const group of merges) {
      if (room > 0) groups.push(group)
      else complete = false
      room -= group.reduce((sum, range) => sum + rangeBytes(range) + rangeWeightBytes, 0)
    }
    planned.push({ stream, complete })
    if (room <= 0) break
  }

  const { damage } = await copyAndSwap(host, groups)
  const seen = planned
    .filter(({ complete }) => complete || damage.length > 0)
    .map(({ stream: { id, endOffset } }) => ({ id, endOffset }))
  await metadata.execute('settleStreams', { seen })
  return true
}

/** Gives the ranges of each stream that may be merged, in order. */
async function* newestRanges(
  host: UpkeepHost,
  streams: readonly StreamSummary[],
): AsyncGenerator<{ stream: StreamSummary; newest: RangeRow[] }> {
  for (let from = 0; from < streams.length; from += streamsPerRead) {
    yield* await readAndYield(host, ({ ranges }) =>
      Promise.all(
        streams.slice(from, from + streamsPerRead).map(async (stream) => {
          const limit = Math.min(stream.smallRanges + earlierRanges, rangesPerStream)
          const order = { orderBy: ['endOffset'], descending: true, limit } as const
          return { stream, newest: (await ranges.select({ streamId: stream.id }, order)).reverse() }
        }),
      ),
    )
  }
}

/** Copies what is live out of some mostly dead objects. Gives whether any object was due. */
export async function rewriteSparseObjects(host: UpkeepHost): Promise<boolean> {
  const { metadata, clock } = host
  const due = await metadata.read(({ objects }) =>
    objects.select(
      { inspectAtMs: { lte: clock.now() } },
      { orderBy: ['inspectAtMs'], limit: objectsPerJob },
    ),
  )
  const groups: RangeRow[][] = []
  const rewritten: ObjectRow[] = []
  let room = jobBytesMax
  let jobs = 0
  let damaged = false
  const copy = async (): Promise<void> => {
    damaged = (await copyAndSwap(host, groups.splice(0))).damage.length > 0 || damaged
    room = jobBytesMax
    jobs++
  }
  for (const seen of due) {
    if (jobs > 0) break
    if (!(await confirmSparse(host, seen))) continue
    rewritten.push(seen)
    for await (const page of rangesIn(host, seen.id)) {
      for (const range of page) groups.push([range])
      room -= liveBytesOf(page) + page.length * rangeWeightBytes
      if (room <= 0) await copy()
    }
  }
  await copy()

  const inspectAtMs = clock.now() + damagedRetryMs
  for (const { id } of damaged ? rewritten : []) {
    // Its other ranges have just been moved, which changed its row.
    const seen = await metadata.read(({ objects }) => objects.find({ id }))
    if (seen)
      await metadata.execute('settleObject', { seen, droppedBytes: seen.droppedBytes, inspectAtMs })
  }
  return due.length > 0
}

/** An object's row may overstate what was dropped from it. If so, this corrects the row. */
async function confirmSparse(host: UpkeepHost, seen: ObjectRow): Promise<boolean> {
  // An object with no size was never finished, so there is no telling how much of it is dead.
  if (seen.bytes === 0) return true
  let liveBytes = 0
  for await (const page of rangesIn(host, seen.id)) liveBytes += liveBytesOf(page)
  if (liveBytes * 2 <= seen.bytes) return true
  const droppedBytes = Math.max(seen.bytes - liveBytes, 0)
  await host.metadata.execute('settleObject', { seen, droppedBytes, inspectAtMs: null })
  return false
}

/** Pages through an object's ranges. Those that may share entries, having one origin, stay together. */
async function* rangesIn(host: UpkeepHost, objectId: string): AsyncGenerator<RangeRow[]> {
  for (let after: number | undefined = 0; after !== undefined; ) {
    const where = { objectId, originId: { gt: after } }
    const page: RangeRow[] = await readAndYield(host, async ({ ranges }) => {
      const first = await ranges.select(where, { orderBy: ['originId'], limit: rangesPerPage })
      after = first[rangesPerPage - 1]?.originId
      if (after === undefined) return first
      const last = await ranges.select({ objectId, originId: after })
      return [...first.filter(({ originId }) => originId !== after), ...last]
    })
    yield page
  }
}

/** SQLite answers within the turn of the event loop, so a run of reads would keep requests waiting. */
async function readAndYield<Result>(
  { metadata, clock }: UpkeepHost,
  work: (tables: ReadTables) => Promise<Result>,
): Promise<Result> {
  const result = await metadata.read(work)
  await new Promise<void>((resolve) => clock.defer(resolve))
  return result
}

async function copyAndSwap(
  { engine, metadata, logger, newId, self: { id: by } }: UpkeepHost,
  groups: readonly RangeRow[][],
): Promise<Pick<Copy, 'damage'>> {
  if (groups.length === 0) return { damage: [] }
  const id = newId()
  let size: ReturnType<typeof sizeOf> | undefined
  try {
    const { object, replacements, damage } = await engine.copyRanges(id, groups)
    for (const error of damage) logger.error('compaction cannot read an object', { error })
    if (!object) return { damage }
    size = sizeOf(
      object,
      replacements.map(({ output }) => output),
    )
    for (const chunk of chunksOf(replacements)) {
      const swaps = chunk.map(({ inputs, output }) => ({
        inputs: inputs.map(({ endOffset, objectId }) => ({ endOffset, objectId })),
        output,
      }))
      await metadata.insist('swapRanges', { by, objectId: id, swaps })
    }
    return { damage }
  } finally {
    await metadata.insist('closeObject', { by, id, size })
  }
}
