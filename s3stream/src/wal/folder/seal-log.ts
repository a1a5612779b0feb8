import { open } from 'node:fs/promises'
import { fileError } from '../../stores/file/file-errors.js'
import { readAt, syncFolder } from '../../stores/file/file-io.js'
import { numbersAmong } from '../object-wal.js'
import { missingSlots, refuseLosses, type SealedSlots, type SealOptions } from '../wal.js'
import { decodeCheckedNumber, encodeCheckedNumber } from './checked-number.js'
import { decodeLogFile, logHeaderLength } from './log-file.js'
import { fenceName, type LogFolder, markName, sealName } from './log-folder.js'

/**
 * Stops the writer, and gives the slots from `from` on. A write that was under way, and will never
 * be acknowledged, may show to one sealer and not to another, so they agree through the seal.
 */
export async function sealLog(
  folder: LogFolder,
  from: number,
  options: SealOptions,
): Promise<SealedSlots> {
  const { store } = folder
  await store.put(fenceName, [Buffer.from('sealed')])
  const marked = await readNumber(folder, markName, options)
  let log = await readLog(folder, from, Math.max(marked ?? 0, options.acknowledgedSlots ?? 0))
  // Before the seal, which would cut off what the operator puts back.
  refuseLosses(log.losses, options)
  if ((await store.create(sealName, [encodeCheckedNumber(log.sealSlot)])) === 'created') return log

  const sealSlot = (await readNumber(folder, sealName, options)) ?? log.sealSlot
  if (sealSlot < from) refuseLosses([`${folder.pathOf(sealName)} is damaged`], options)
  if (log.sealSlot < sealSlot) log = await readLog(folder, from, sealSlot)
  refuseLosses(log.losses, options)
  return { ...log, sealSlot, slots: new Map([...log.slots].filter(([slot]) => slot < sealSlot)) }
}

async function readNumber(
  folder: LogFolder,
  name: string,
  options: SealOptions,
): Promise<number | undefined> {
  const bytes = await folder.store.get(name)
  const number = bytes && decodeCheckedNumber(bytes)
  if (bytes && number === undefined) refuseLosses([`${folder.pathOf(name)} is damaged`], options)
  return number
}

/**
 * A failed write can leave whole slots in one file, and be retried in the next. Either copy counts,
 * since another sealer may have read the first before the next file was made.
 */
async function readLog(folder: LogFolder, from: number, atLeast: number): Promise<SealedSlots> {
  const { incarnation, store } = folder
  const firstSlots = numbersAmong(await store.list(''))
  const slots = new Map<number, Buffer>()
  const losses: string[] = []
  let next = from
  function skipTo(below: number): void {
    if (below > next) losses.push(missingSlots({ from: next, below }, store.location))
    next = Math.max(next, below)
  }

  for (const [index, first] of firstSlots.entries()) {
    if ((firstSlots[index + 1] ?? Number.POSITIVE_INFINITY) < next) continue
    skipTo(first)
    const path = folder.pathOf(first)
    const file = await readDurable(path).catch((error) => {
      throw fileError(`read ${path}`, error)
    })
    const held = decodeLogFile(file, { incarnation, slot: first })
    if (held.damage) losses.push(`${path} is damaged: ${held.damage}`)
    for (const bytes of held.slots.slice(next - first)) slots.set(next++, bytes)
  }
  skipTo(atLeast)
  // The writer may have died between naming a file and syncing the folder.
  await syncFolder(folder.path).catch((error) => {
    throw fileError(`sync ${folder.path}`, error)
  })
  return { slots, losses, sealSlot: next }
}

/** The writer may have died between a write and its fsync. */
async function readDurable(path: string): Promise<Buffer> {
  const file = await open(path, 'r+')
  try {
    // The header comes first, or a writer that still runs could make it claim more than was read.
    const header = await readAt(file, 0, logHeaderLength)
    const bytes = await readAt(file, 0, (await file.stat()).size)
    await file.datasync()
    bytes.set(header)
    return bytes
  } finally {
    await file.close()
  }
}
