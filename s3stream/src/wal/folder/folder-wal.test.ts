import * as fs from 'node:fs'
import { join } from 'node:path'
import { canMountDisk, mountSmallDisk, tempFolder } from '@picomq/harness-services'
import { describe, expect, onTestFinished, test } from 'vitest'
import { FileStore } from '../../stores/file/file-store.js'
import { encodeCheckedNumber } from './checked-number.js'
import { FolderWal } from './folder-wal.js'
import { logHeaderLength } from './log-file.js'

async function open(root = tempFolder()) {
  const store = await FileStore.open(root)
  const wal = new FolderWal(store)
  onTestFinished(() => wal.close().then(() => store.close()))
  return {
    wal,
    root,
    pathOf: (name) => join(root, 'log/run', String(name)),
    names: async () => (await store.list('log/run/')).sort(),
    write: (slot: number, text = `slot ${slot}`) => wal.write('run', slot, Buffer.from(text)),
    seal: async (from = 0) => [...(await wal.seal('run', from)).slots.values()].map(String),
  }
}

function unpadded(path: string) {
  const bytes = fs.readFileSync(path)
  return bytes.subarray(0, bytes.findLastIndex((byte) => byte !== 0) + 1)
}

test('keeps its stored layout', async () => {
  const { wal, root, pathOf, names, write, seal } = await open()
  await wal.identify('abc')
  await write(0, 'ab')
  await seal()
  expect(fs.readFileSync(join(root, 'log/marker'), 'utf8')).toBe('{"version":1,"id":"abc"}')
  const stored = (await names()).map((name) => [name, unpadded(pathOf(name)).toString('hex')])
  expect(Object.fromEntries(stored)).toMatchInlineSnapshot(`
    {
      "0": "504c4f47000000000000001ab2d110b800000002650bcef76162",
      "fence": "7365616c6564",
      "mark": "504c4f4700000000000000013b067cec",
      "seal": "504c4f4700000000000000013b067cec",
    }
  `)
})

/** Leaves slots 0 to 2 in the first file, with the last of them unflushed, and that file ended. */
async function afterTwoTrims(root?: string) {
  const log = await open(root)
  await Promise.all([0, 1, 2].map((slot) => log.write(slot)))
  await log.wal.trim('run', { from: 0, below: 1 })
  await log.wal.trim('run', { from: 1, below: 2 })
  return log
}

test('a file ends after two trims, and is deleted once it is wholly flushed', async () => {
  const { wal, names, write } = await afterTwoTrims()
  await write(3)
  expect(await names()).toEqual(['0', '3', 'fence', 'mark'])
  await wal.trim('run', { from: 2, below: 3 })
  await write(4)
  expect(await names()).toEqual(['3', 'fence', 'mark'])
  await wal.trim('run', { from: 3, below: 5 })
  expect(await names()).toEqual(['fence', 'mark'])
})

test('any flipped bit or cut in what was acknowledged is damage, never the end', async () => {
  const { pathOf, write, seal } = await open()
  await write(0)
  await write(1)
  const intact = unpadded(pathOf(0))
  for (let at = 0; at < intact.length; at++) {
    const flipped = Buffer.from(intact)
    flipped[at] ^= 1 << (at % 8)
    for (const bytes of [flipped, intact.subarray(0, at)]) {
      fs.writeFileSync(pathOf(0), bytes)
      await expect(seal()).rejects.toMatchObject({ code: 'damaged' })
    }
  }
  fs.writeFileSync(pathOf(0), intact)
  expect(await seal()).toEqual(['slot 0', 'slot 1'])
})

test('frames of a deleted file that show at the end are not slots', async () => {
  const { pathOf, write, seal } = await open()
  await write(0)
  const intact = unpadded(pathOf(0))
  fs.writeFileSync(pathOf(0), Buffer.concat([intact, intact.subarray(16)]))
  expect(await seal()).toEqual(['slot 0'])
})

test('a missing file is named by its slot', async () => {
  const { pathOf, write, seal } = await afterTwoTrims()
  await write(3)
  fs.rmSync(pathOf(0))
  await expect(seal(2)).rejects.toThrow('slot 2 is missing')
})

test('a missing last file is named, and can be put back', async () => {
  const { pathOf, write, seal } = await afterTwoTrims()
  await write(3)
  await write(4)
  fs.renameSync(pathOf(3), pathOf('away'))
  await expect(seal(2)).rejects.toThrow('slot 3 is missing')
  fs.renameSync(pathOf('away'), pathOf(3))
  expect(await seal(2)).toEqual(['slot 2', 'slot 3', 'slot 4'])
})

test('a damaged seal is refused', async () => {
  const { pathOf, write, seal } = await open()
  await write(0)
  await seal()
  const bytes = fs.readFileSync(pathOf('seal'))
  bytes[11] = 0
  fs.writeFileSync(pathOf('seal'), bytes)
  await expect(seal()).rejects.toThrow('seal is damaged')
})

test('nothing is acknowledged while the folder is away, and writes go on once it is back', async () => {
  const { root, write, seal } = await open()
  await write(0)
  fs.renameSync(root, `${root}-away`)
  fs.mkdirSync(root)
  await expect(write(1)).rejects.toThrow('is missing; check that its disk is mounted')
  fs.renameSync(`${root}-away`, root)
  await write(1)
  expect(await seal()).toEqual(['slot 0', 'slot 1'])
})

describe('slots of a failed write that one sealer saw stay for the next', () => {
  /** Slots 1 and 2 land together in a new file, and their write fails all the same. */
  async function afterFailedWrite() {
    const log = await open()
    await log.write(0)
    await log.wal.trim('run', { from: 0, below: 1 })
    fs.rmSync(log.pathOf('fence'))
    await Promise.all([2, 1].map((slot) => expect(log.write(slot)).rejects.toThrow('ENOENT')))
    fs.writeFileSync(log.pathOf('fence'), '')
    return log
  }

  test('when the first is retried alone', async () => {
    const { write, seal } = await afterFailedWrite()
    expect(await seal(1)).toEqual(['slot 1', 'slot 2'])
    await expect(write(1)).rejects.toMatchObject({ code: 'fenced' })
    expect(await seal(1)).toEqual(['slot 1', 'slot 2'])
  })

  test.each([1, 2])('when a new file is made for the retry, from slot %i', async (from) => {
    const { pathOf, write, seal } = await afterFailedWrite()
    await write(1)
    const slots = ['slot 1', 'slot 2'].slice(from - 1)
    expect(await seal(from)).toEqual(slots)
    // A next file that holds less than the failed write did.
    fs.writeFileSync(pathOf(2), encodeCheckedNumber(logHeaderLength))
    expect(await seal(from)).toEqual(slots)
  })

  test('when the slots before them are trimmed', async () => {
    const { wal, write, seal } = await afterFailedWrite()
    await write(1)
    expect(await seal(2)).toEqual(['slot 2'])
    await wal.trim('run', { from: 1, below: 2 })
    expect(await seal(2)).toEqual(['slot 2'])
  })
})

test('a write that a close overtakes does not start the disk thread again', async () => {
  const { wal, write } = await open()
  await Promise.all([expect(write(0)).rejects.toThrow('the WAL is closed'), wal.close()])
})

test.skipIf(!canMountDisk())('a write that a full disk cut short lands whole later', async () => {
  const disk = mountSmallDisk(4 * 2 ** 20)
  onTestFinished(disk.unmount)
  const { write, seal } = await open(disk.folder)
  const large = 'x'.repeat(2 ** 20)
  await write(0)
  disk.fill()
  await expect(write(1, large)).rejects.toThrow('the disk is full')
  disk.free()
  await write(1, large)
  expect(await seal()).toEqual(['slot 0', large])
})
