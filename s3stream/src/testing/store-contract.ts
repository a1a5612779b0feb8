import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
import { honoursConditions } from '../stores/honours-conditions.js'
import type { ObjectStore } from '../stores/object-store.js'
import type { Contract } from './contract.js'

const parts = (...texts: string[]): Buffer[] => texts.map((text) => Buffer.from(text))

/** What the engine relies on in every `ObjectStore`. */
export const storeContract: Contract<ObjectStore> = {
  async 'put joins its parts, and replaces'(store) {
    await store.put('a/b/c', parts('one', '', ' two'))
    assert.equal(String(await store.get('a/b/c')), 'one two')
    await store.put('a/b/c', parts('new'))
    assert.equal(String(await store.get('a/b/c')), 'new')
  },

  async 'an empty object is not a missing one'(store) {
    await store.put('a/empty', [])
    assert.deepEqual(await store.get('a/empty'), Buffer.alloc(0))
    for (const key of ['a', 'a/other', 'b/empty']) {
      assert.equal(await store.get(key), undefined)
      assert.equal(await store.get(key, { position: 0, length: 1 }), undefined)
    }
  },

  async 'a range is cut at the end'(store) {
    await store.put('digits', parts('0123456789'))
    const read = async (position: number, length: number): Promise<string> =>
      String(await store.get('digits', { position, length }))
    assert.deepEqual(
      await Promise.all([
        read(0, 1),
        read(3, 4),
        read(8, 99),
        read(4, 0),
        read(10, 1),
        read(99, 1),
      ]),
      ['0', '3456', '89', '', '', ''],
    )
  },

  async 'a second create is refused'(store) {
    assert.equal(await honoursConditions(store, 'probe'), true)
    assert.deepEqual(await store.list(''), [])
  },

  async 'one of many racing creates wins'(store) {
    const names = Array.from({ length: 8 }, (_, n) => `writer ${n}`)
    const outcomes = await Promise.all(names.map((name) => store.create('new/key', parts(name))))
    const winners = names.filter((_, n) => outcomes[n] === 'created')
    assert.deepEqual(winners, [String(await store.get('new/key'))])
  },

  async 'very many small parts and a large one come back in order'(store) {
    const whole = randomBytes(12 * 2 ** 20)
    const small = Array.from({ length: 50_000 }, (_, n) => whole.subarray(n * 37, (n + 1) * 37))
    await store.put('large', [...small, whole.subarray(small.length * 37)])
    assert.ok((await store.get('large'))?.equals(whole))
  },

  async 'list names files and folders, one level deep'(store) {
    for (const key of ['top', 'a/1', 'a/2', 'a/b/3', 'ab/4']) await store.put(key, parts('x'))
    assert.deepEqual((await store.list('')).sort(), ['a/', 'ab/', 'top'])
    assert.deepEqual((await store.list('a/')).sort(), ['1', '2', 'b/'])
    assert.deepEqual(await store.list('none/'), [])
  },

  async 'delete takes any number of keys, present or not'(store) {
    const keys = Array.from({ length: 1002 }, (_, n) => `many/${n}`)
    for (const n of [0, 1, 999, 1000, 1001, 1002]) await store.put(`many/${n}`, parts('x'))
    await store.delete([])
    await store.delete(['many/none'])
    await store.delete(keys)
    assert.deepEqual(await store.list('many/'), ['1002'])
    assert.equal(await store.create('many/0', parts('again')), 'created')
  },
}
