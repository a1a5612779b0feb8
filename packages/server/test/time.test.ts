import { PicoError } from '@picomq/common'
import { expect, test } from 'vitest'
import { createWorld, pass, settled } from './world.js'

const exists = async (world) =>
  (await settled(world.database.read(({ topics }) => topics.find({ name: '/t' })))) !== undefined

test('a TTL pauses for a stop, and is not begun again by it', async () => {
  const world = await createWorld()
  const node = await world.start()
  await node.create('/t', { settings: { ttlMs: 100_000 } })
  await pass(60_000)
  await node.stop()
  await pass(300_000)
  await world.start()
  await pass(40_000)
  expect(await exists(world)).toBe(true)
  await pass(10_000)
  expect(await exists(world)).toBe(false)
})

test('a TTL pauses while the database is away', async () => {
  const world = await createWorld({ exclusive: false })
  let down = false
  const reach = (call) => (down ? Promise.reject(new PicoError('unavailable', 'down')) : call())
  const backend = {
    read: (work) => reach(() => world.database.read(work)),
    commit: (request) => reach(() => world.database.commit(request)),
  }
  const node = await world.start({ backend })
  await node.create('/t', { settings: { ttlMs: 30_000 } })
  down = true
  await pass(60_000)
  down = false
  await pass(20_000)
  expect(await exists(world)).toBe(true)
  await pass(30_000)
  expect(await exists(world)).toBe(false)
})
