import { expect, test } from 'vitest'
import { honoursConditions } from './honours-conditions.js'
import { MemoryStore } from './memory-store.js'

test('a store that looks and then writes fails, though it refuses a second create', async () => {
  const store = new MemoryStore()
  store.create = async (key, parts) =>
    (await store.get(key)) ? 'exists' : store.put(key, parts).then(() => 'created')
  expect(await honoursConditions(store, 'probe')).toBe(false)
  expect([await store.create('a', []), await store.create('a', [])]).toEqual(['created', 'exists'])
})

test("a store passes although the winner's reply was lost", async () => {
  const store = new MemoryStore()
  const create = store.create.bind(store)
  store.create = (key, parts) => create(key, parts).then(() => 'exists')
  expect(await honoursConditions(store, 'probe')).toBe(true)
})
