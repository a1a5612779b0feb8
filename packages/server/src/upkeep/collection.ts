import type { UpkeepHost } from './host.js'

const objectsPerStep = 1000
/** While a disk has no room for a large append, dead objects wait only for the reads under way. */
const largeAppendBytes = 32 * 2 ** 20
const fullDiskGraceMs = 5000

// Each of these does a bounded step, and gives whether there was anything to do.

export async function reclaimRanges({ metadata }: UpkeepHost): Promise<boolean> {
  const due = await metadata.read(({ streams }) => streams.find({ reclaimAtMs: { gte: 0 } }))
  if (due) await metadata.execute('reclaimRanges', null)
  return due !== undefined
}

export async function deleteDeadObjects(host: UpkeepHost): Promise<boolean> {
  const { metadata, engine, clock, gcGraceMs } = host
  const graceMs = engine.diskShortage(largeAppendBytes)
    ? Math.min(gcGraceMs, fullDiskGraceMs)
    : gcGraceMs
  const deadAtMs = { lte: clock.now() - graceMs }
  const dead = await metadata.read(({ objects }) =>
    objects.select({ deadAtMs }, { orderBy: ['deadAtMs'], limit: objectsPerStep }),
  )
  if (dead.length === 0) return false
  const ids = dead.map(({ id }) => id)
  await engine.deleteObjects(ids)
  await metadata.execute('forgetObjects', { ids })
  return true
}

export async function sweepEndedWals(host: UpkeepHost): Promise<boolean> {
  const { metadata, engine, clock, gcGraceMs, self } = host
  const ended = await metadata.read(({ incarnations }) =>
    incarnations.find({ sweepAtMs: { lte: clock.now() } }),
  )
  if (!ended) return false
  const { id, sealSlot, takenOverAtMs, walId } = ended
  if (walId === self.walId) await engine.sweepWal({ writer: id, sealSlot })
  // A writer that was taken over from may have PUTs that land late, so it is swept once more.
  const lateUntilMs = (takenOverAtMs ?? -Infinity) + gcGraceMs
  await metadata.execute('scheduleSweep', {
    id,
    sweepAtMs: lateUntilMs > clock.now() ? lateUntilMs : null,
  })
  return true
}
