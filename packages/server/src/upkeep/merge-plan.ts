import { type RangeRow, smallRangeBytes } from '@picomq/metadata'

const mergedBytesMax = 8 * 1024 * 1024
/** An older range is copied again only once this many times its bytes have followed it. */
const growthFactor = 3
/** A stream with more small ranges than this does not wait for its neighbours. */
const patientRangesMax = 16

export interface Candidate {
  /** The stream's newest ranges, in order. */
  readonly ranges: readonly RangeRow[]
  /** How many of the last of them no merge has looked at. */
  readonly fresh: number
  /** Only records from one period of this length share a range, so that retention drops them whole. */
  readonly periodMs: number
  /** Also merges what a fork inherited, which then stops being shared with its source. */
  readonly inherited?: boolean
}

/**
 * Picks, for each stream, the groups of ranges that should each become one. Fresh ranges are merged,
 * and older ones join them in tiers, so each byte is copied few times. The tiers are judged by
 * object: streams that were written together move up together, and their object is read once.
 */
export function planMerges(candidates: readonly Candidate[]): RangeRow[][][] {
  const runs = candidates.map(runsOf)
  const outgrown = outgrownObjects(runs.map((own) => own.at(-1) ?? []))
  const plans = runs.map((own, index) => {
    const newest = own.pop() ?? []
    const overdue = newest.length > patientRangesMax ? outgrownObjects([newest]) : undefined
    const firstFresh = newest.length - (candidates[index] as Candidate).fresh
    const first = newest.findIndex(
      ({ objectId }, at) => at >= firstFresh || outgrown.has(objectId) || overdue?.has(objectId),
    )
    return {
      ended: own.filter((run) => run.length > 1),
      last: first < 0 ? [] : newest.slice(first),
    }
  })

  // A range with nothing to join is copied only where it would keep a mostly dead object alive.
  const lasts = plans.map(({ last }) => last)
  const loneBytes = bytesOf(lasts.filter((last) => last.length === 1).flat())
  const lengthMin = loneBytes * 2 < bytesOf(lasts.flat()) ? 1 : 2
  return plans.map(({ ended, last }) => (last.length >= lengthMin ? [...ended, last] : ended))
}

/** Cuts a stream's ranges into runs of small ones that may become one. Only the last can still grow. */
function runsOf({ ranges, periodMs, inherited }: Candidate): RangeRow[][] {
  const runs: RangeRow[][] = [[]]
  let bytes = 0
  let period: number | undefined
  for (const range of ranges) {
    const small =
      range.liveBytes < smallRangeBytes && (inherited || range.originId === range.streamId)
    const ownPeriod = Math.floor((range.blocks.at(-1)?.timeMs ?? 0) / periodMs)
    if (!small || bytes + range.liveBytes > mergedBytesMax || ownPeriod !== period) {
      runs.push([])
      bytes = 0
    }
    period = ownPeriod
    if (!small) continue
    runs.at(-1)?.push(range)
    bytes += range.liveBytes
  }
  return runs
}

function outgrownObjects(runs: readonly (readonly RangeRow[])[]): Set<string> {
  const surplus = new Map<string, number>()
  for (const run of runs) {
    let following = bytesOf(run)
    for (const { objectId, liveBytes } of run) {
      following -= liveBytes
      surplus.set(objectId, (surplus.get(objectId) ?? 0) + following - growthFactor * liveBytes)
    }
  }
  return new Set([...surplus].filter(([, bytes]) => bytes >= 0).map(([objectId]) => objectId))
}

function bytesOf(ranges: readonly RangeRow[]): number {
  return ranges.reduce((sum, { liveBytes }) => sum + liveBytes, 0)
}

/** About how many bytes of one object its ranges name, counting once what forks share. */
export function liveBytesOf(ranges: readonly RangeRow[]): number {
  const coveredTo = new Map<number, number>()
  const inOrder = ranges.toSorted(
    (a, b) => a.startOffset - b.startOffset || b.endOffset - a.endOffset,
  )
  let bytes = 0
  for (const { originId, startOffset, endOffset, liveBytes } of inOrder) {
    const from = Math.max(startOffset, coveredTo.get(originId) ?? 0)
    if (from >= endOffset) continue
    bytes += (liveBytes * (endOffset - from)) / (endOffset - startOffset)
    coveredTo.set(originId, endOffset)
  }
  return Math.ceil(bytes)
}
