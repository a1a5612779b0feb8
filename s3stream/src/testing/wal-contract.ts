import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
import type { Wal } from '../wal/wal.js'
import type { Contract } from './contract.js'

const one = '0123456789abcdef0123456789abcdef'
const other = 'fedcba9876543210fedcba9876543210'
const bytes = (text: string): Buffer => Buffer.from(text)

const fenced = { code: 'fenced' }
const ready = async (): Promise<void> => {}

async function writeEach(wal: Wal, incarnation: string, texts: string[]): Promise<void> {
  await Promise.all(texts.map((text, slot) => wal.write(incarnation, slot, bytes(text))))
}

async function sealed(wal: Wal, incarnation: string, from = 0): Promise<string[]> {
  return [...(await wal.seal(incarnation, from)).slots.values()].map(String)
}

/** What the engine relies on in every `Wal`. */
export const walContract: Contract<Wal> = {
  async 'the first candidate becomes the id'(wal) {
    assert.equal(await wal.identify(one), one)
    assert.equal(await wal.identify(other), one)
  },

  async 'racing candidates agree on one id'(wal) {
    const candidates = Array.from({ length: 6 }, () => randomBytes(16).toString('hex'))
    const ids = await Promise.all(candidates.map((candidate) => wal.identify(candidate)))
    assert.equal(new Set(ids).size, 1)
    assert.ok(candidates.includes(ids[0] ?? ''))
  },

  async 'a seal gives what was written, and stops the writer'(wal) {
    await writeEach(wal, one, ['a', 'b', 'c'])
    assert.deepEqual(await sealed(wal, one), ['a', 'b', 'c'])
    await assert.rejects(wal.write(one, 3, bytes('late')), fenced)
    assert.deepEqual(await sealed(wal, one), ['a', 'b', 'c'])
  },

  async 'a seal stops a writer that has not begun'(wal) {
    assert.deepEqual(await sealed(wal, one), [])
    await assert.rejects(wal.write(one, 0, bytes('late')), fenced)
  },

  async 'a write that is repeated is stored once'(wal) {
    await writeEach(wal, one, ['a'])
    await writeEach(wal, one, ['a', 'b'])
    assert.deepEqual(await sealed(wal, one), ['a', 'b'])
  },

  async 'writes may start out of order'(wal) {
    await Promise.all([2, 0, 1].map((slot) => wal.write(one, slot, bytes(`slot ${slot}`))))
    assert.deepEqual(await sealed(wal, one), ['slot 0', 'slot 1', 'slot 2'])
  },

  async 'sealers that race the writer agree, and have all that it acknowledged'(wal) {
    const acknowledged: string[] = []
    let sealing: Promise<string[][]> | undefined
    const writeUntilFenced = async (): Promise<void> => {
      for (let slot = 0; slot < 10_000; slot++) {
        if (slot === 5) sealing = Promise.all([1, 2, 3].map(() => sealed(wal, one)))
        await wal.write(one, slot, bytes(`slot ${slot}`))
        acknowledged.push(`slot ${slot}`)
        // A writer with no pause at all could stay ahead of a walk for ever.
        await new Promise((resolve) => setTimeout(resolve, slot - 5))
      }
    }
    await assert.rejects(writeUntilFenced(), fenced)
    const [first, ...others] = (await sealing) ?? []
    assert.deepEqual(first?.slice(0, acknowledged.length), acknowledged)
    assert.deepEqual(others, [first, first])
  },

  async 'a large view of a buffer comes back exactly, and stays usable'(wal) {
    const view = randomBytes(17 * 2 ** 20).subarray(5, -7)
    await wal.write(one, 0, view)
    const slot = (await wal.seal(one, 0)).slots.get(0)
    assert.equal(view.length, 17 * 2 ** 20 - 12)
    assert.ok(slot?.equals(view))
  },

  async 'incarnations are apart'(wal) {
    await writeEach(wal, one, ['one'])
    await writeEach(wal, other, ['other'])
    await wal.sweep({ writer: other, sealSlot: null }, ready)
    assert.deepEqual(await sealed(wal, one), ['one'])
    assert.deepEqual(await sealed(wal, other), [])
  },

  async 'a trim leaves the later slots'(wal) {
    await writeEach(wal, one, ['a', 'b', 'c'])
    await wal.trim(one, { from: 0, below: 2 })
    await wal.write(one, 3, bytes('d'))
    await wal.trim(one, { from: 2, below: 3 })
    await wal.write(one, 4, bytes('e'))
    assert.deepEqual(await sealed(wal, one, 3), ['d', 'e'])
  },

  async 'a seal refuses an end below what was acknowledged, until the loss is accepted'(wal) {
    await writeEach(wal, one, ['a', 'b'])
    const known = { acknowledgedSlots: 5 }
    await assert.rejects(wal.seal(one, 0, known), { code: 'damaged', message: /slots 2 to 4 are/ })
    const { slots, sealSlot, losses } = await wal.seal(one, 0, { ...known, acceptLoss: true })
    assert.deepEqual([[...slots.keys()], sealSlot, losses.length], [[0, 1], 5, 1])
  },

  async 'a mark stays until it is deleted or swept'(wal) {
    assert.equal(await wal.marks.has(one), false)
    for (const id of [one, one, other]) await wal.marks.put(id)
    await writeEach(wal, one, ['a'])
    await wal.trim(one, { from: 0, below: 1 })
    await wal.marks.delete(other)
    assert.deepEqual([await wal.marks.has(one), await wal.marks.has(other)], [true, false])
    await wal.sweep({ writer: one, sealSlot: null }, ready)
    assert.equal(await wal.marks.has(one), false)
  },

  async 'a writer can see its seal without writing, also past a swept slot'(wal) {
    assert.equal(await wal.isSealed(one, { from: 0, below: 0 }), false)
    await writeEach(wal, one, ['a', 'b'])
    const inFlight = { from: 1, below: 2 }
    assert.equal(await wal.isSealed(one, inFlight), false)
    await wal.seal(one, 0)
    await wal.sweep({ writer: one, sealSlot: 2 }, ready)
    assert.equal(await wal.isSealed(one, inFlight), true)
  },

  async 'a sweep waits for its leave, and keeps the seal'(wal) {
    await writeEach(wal, one, ['a', 'b'])
    await wal.seal(one, 0)
    const ended = { writer: one, sealSlot: 2 }
    const refuse = (): Promise<void> => Promise.reject(new Error('not now'))
    await assert.rejects(wal.sweep(ended, refuse), /not now/)
    assert.deepEqual(await sealed(wal, one), ['a', 'b'])

    await wal.sweep(ended, ready)
    // With nothing left to delete, it does not ask.
    await wal.sweep(ended, refuse)
    await assert.rejects(wal.write(one, 2, bytes('late')), fenced)
  },
}
