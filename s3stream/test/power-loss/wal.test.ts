import * as fs from 'node:fs'
import * as path from 'node:path'
import { tempFolder } from '@picomq/harness-services'
import { beforeEach, expect, test, vi } from 'vitest'
import { FileStore } from '../../src/stores/file/file-store.js'
import { FolderWal } from '../../src/wal/folder/folder-wal.js'
import { afterCut, disk, resetDisk } from './disk.js'

vi.mock('node:fs/promises', async (original) =>
  (await import('./disk.js')).notingPromises(await original()),
)

// The disk thread's program runs in this thread.
vi.mock('../../src/wal/folder/disk-thread.js', async () => {
  const { append } = await import('../../src/wal/folder/append.js')
  const noting = (await import('./disk.js')).notingFs()
  return {
    DiskThread: class {
      run = async (job) => append(noting, job)
      poll = () => {}
      close = async () => {}
    },
  }
})

beforeEach(() => resetDisk(tempFolder()))

const sectorBytes = 512
const slotOf = (slot: number) => Buffer.alloc(300 + 450 * (slot % 4), `slot ${slot};`)
const logFolder = () => path.join(disk.base, 'objects/log/run')

/** Which of the sectors that were not synced reach the disk all the same. */
const luck: ((sector: number) => boolean)[] = [
  () => false,
  () => true,
  (sector) => sector === 0,
  (sector) => sector % 2 === 1,
]

/** The log's files after a cut. */
function imageOf(lands: (sector: number) => boolean) {
  return [...(afterCut(logFolder())?.keys() ?? [])].map((name) => {
    const file = path.join(logFolder(), name)
    const synced = afterCut(file)
    const cached = fs.existsSync(file) ? fs.readFileSync(file) : synced
    const bytes = Buffer.alloc(cached.length)
    synced.copy(bytes)
    for (let start = 0; start < bytes.length; start += sectorBytes) {
      if (lands(start / sectorBytes)) cached.copy(bytes, start, start, start + sectorBytes)
    }
    return { name, bytes }
  })
}

async function sealImage(image, from: number) {
  const store = await FileStore.open(tempFolder())
  for (const { name, bytes } of image) await store.put(`log/run/${name}`, [bytes])
  const { slots } = await new FolderWal(store).seal('run', from).finally(() => store.close())
  return [...slots.values()]
}

/** Writes and trims, cutting the power before every fsync and after every answer. */
async function outcomesOfCuts() {
  const cuts = []
  let acknowledged = 0
  let watermark = 0
  const cut = () => {
    for (const lands of luck) cuts.push({ image: imageOf(lands), acknowledged, watermark })
  }
  const store = await FileStore.open(path.join(disk.base, 'objects'))
  const wal = new FolderWal(store)
  disk.beforeSync = cut
  for (const count of [1, 3, 2, 1, 2, 1]) {
    const slots = Array.from({ length: count }, (_, index) => acknowledged + index)
    await Promise.all(slots.map((slot) => wal.write('run', slot, slotOf(slot))))
    acknowledged += count
    cut()
    if (count === 1) continue
    const from = watermark
    watermark = acknowledged - 1
    await wal.trim('run', { from, below: watermark })
  }
  await store.close()

  const outcomes = new Set()
  for (const { image, acknowledged, watermark } of cuts) {
    const slots = await sealImage(image, watermark).catch(() => undefined)
    if (!slots) outcomes.add('refused')
    else if (!slots.every((bytes, at) => bytes.equals(slotOf(watermark + at)))) outcomes.add('torn')
    else outcomes.add(watermark + slots.length < acknowledged ? 'lost' : 'whole')
  }
  return [...outcomes].sort()
}

test('a cut at any moment keeps what was acknowledged, and the log opens', async () => {
  expect(await outcomesOfCuts()).toEqual(['whole'])
})

test.each([
  ['a new file', (file) => file.endsWith('.new'), 'refused'],
  ['a later write', (file) => /run\/\d+$/.test(file), 'lost'],
  ['the folder', (file) => file === logFolder(), 'lost'],
])('the cuts show it when the fsync of %s is left out', async (_, ignore, outcome) => {
  disk.ignoreSync = ignore
  expect(await outcomesOfCuts()).toContain(outcome)
})

test('a sealer makes durable what a writer left unsynced', async () => {
  const store = await FileStore.open(path.join(disk.base, 'objects'))
  disk.ignoreSync = (file) => file.endsWith('.new')
  await new FolderWal(store).write('run', 0, slotOf(0))
  disk.ignoreSync = () => false
  expect((await new FolderWal(store).seal('run', 0)).slots.get(0)).toEqual(slotOf(0))
  expect(await sealImage(imageOf(luck[0]), 0)).toEqual([slotOf(0)])
  await store.close()
})
