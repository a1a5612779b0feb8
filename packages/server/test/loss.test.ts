import { MemoryStore } from '@picomq/s3stream'
import { expect, test } from 'vitest'
import { createWorld, pass, recordsOf, settled } from './world.js'

/** Slot 0 is flushed. Slots 1 to 4 hold a1, b1, a2 and b2. */
async function crashed(options = {}, beforeCrash = async () => {}) {
  const world = await createWorld(options)
  const walStore = new MemoryStore()
  const node = await world.start({ walStore, heartbeatIntervalMs: 2000 })
  for (const name of ['/a', '/b']) await node.create(name)
  await node.append('/a', 'a0')
  await node.flush()
  for (const body of ['a1', 'b1', 'a2', 'b2']) await node.append(`/${body[0]}`, body)
  await beforeCrash()
  node.service.halt()
  const keyOf = (name) =>
    [...walStore.objects.keys()].find((key) => key.endsWith(`${node.incarnation}/${name}`))
  return { world, walStore, keyOf, start: (more) => world.start({ walStore, ...more }) }
}

const contents = async (node) => [...(await node.read('/a')), ...(await node.read('/b'))]

test.each([true, false])('a missing slot can be put back (one node: %s)', async (exclusive) => {
  const { walStore, keyOf, start } = await crashed({ exclusive })
  const key = keyOf(2)
  const bytes = walStore.objects.get(key)
  walStore.objects.delete(key)
  for (const _ of [1, 2]) {
    await expect(start()).rejects.toThrow(/slot 2 is missing from incarnation .* --accept-loss/)
  }
  await walStore.create(key, [bytes])
  expect(await contents(await start())).toEqual(['a0', 'a1', 'a2', 'b1', 'b2'])
})

test.each([
  ['missing', (objects, key) => objects.delete(key)],
  ['damaged', (objects, key) => objects.get(key).fill(0, 30)],
])('with a %s slot accepted, only the streams in it are cut short', async (_, harm) => {
  const { world, walStore, keyOf, start } = await crashed()
  harm(walStore.objects, keyOf(1))
  await expect(start()).rejects.toThrow('slot 1 ')
  const node = await start({ acceptLoss: true })
  expect(world.warnings).toEqual([expect.stringMatching(/loss .*slot 1 .*now ends at offset 1/)])
  await node.append('/a', 'again')
  node.service.halt()
  expect(await contents(await start())).toEqual(['a0', 'again', 'b1', 'b2'])
})

test('the last slots are missed once a heartbeat has counted them', async () => {
  const { walStore, keyOf, start } = await crashed({}, () => pass(2500))
  await walStore.delete([keyOf(3), keyOf(4)])
  await expect(start()).rejects.toThrow('slots 3 to 4 are missing')
})

test('a slot that was still in flight is the end, though a later one has landed', async () => {
  const world = await createWorld()
  const node = await world.start({ engine: { batchBytesMax: 1 } })
  await node.create('/t')
  await node.append('/t', 'kept')
  const upload = node.hold('create', /\/wal\//)
  for (const body of ['slow', 'quick'])
    node.send('/t', { records: recordsOf(body) }).catch(() => {})
  await settled(upload.reached)
  await pass(1500)
  expect(await world.keys(`${node.incarnation}/2`)).toHaveLength(1)
  node.service.halt()
  expect(await (await world.start()).read('/t')).toEqual(['kept'])
})

test.each([true, false])('a lost WAL leaves the last flush (one node: %s)', async (exclusive) => {
  const { world, walStore, start } = await crashed({ exclusive })
  walStore.objects.clear()
  const nodeId = 2
  await expect(start({ nodeId })).rejects.toThrow(/If that WAL is gone.* --accept-loss/)
  expect(await contents(await start({ nodeId, acceptLoss: true }))).toEqual(['a0'])
  expect(world.warnings).toEqual([expect.stringMatching(/is gone.* up to the last flush/)])
})

test('accepting a loss neither ousts a node that runs, nor covers what it loses later', async () => {
  const world = await createWorld({ exclusive: false })
  const first = await world.start()
  await first.create('/t')
  const joining = { nodeId: 2, acceptLoss: true }
  await expect(world.start({ ...joining, walStore: new MemoryStore() })).rejects.toThrow('another')
  await world.start(joining)
  await pass(3000)
  first.service.halt()
  await world.store.delete(await world.keys(`${first.incarnation}/mark`))
  await pass(10_000)
  expect(world.warnings).toEqual(['a takeover did not finish'])
})

test('records of a stream that the metadata has never heard of are a loss', async () => {
  const { world, start } = await crashed()
  const { read } = world.database
  const forgetful = (tables) => ({
    ...tables,
    counters: Object.assign(Object.create(tables.counters), {
      find: async (where) =>
        where.name === 'streamId' ? { value: 1 } : tables.counters.find(where),
    }),
  })
  const backend = {
    read: (work) => read.call(world.database, (tables) => work(forgetful(tables))),
    commit: (request) => world.database.commit(request),
  }
  await expect(start({ backend })).rejects.toThrow('holds records of stream 2, which the metadata')
})
