import { PicoError } from '@picomq/common'
import { producerIdleMs } from '@picomq/metadata'
import { expect, onTestFinished, test, vi } from 'vitest'
import { clientBatch, record } from '../../kafka/test/raw-client.js'
import { producersMax } from '../src/partitions/producer-cache.js'
import { Schemas } from '../src/schemas/index.js'
import { createWorld, pass, recordsOf, settled } from './world.js'

const produce = (node, id, { epoch = 0, seq = 0 } = {}) =>
  node
    .send('/t', { records: recordsOf(`${id}.${seq}`), producer: { id: String(id), epoch, seq } })
    .then(
      ({ duplicate }) => (duplicate ? 'repeat' : 'stored'),
      ({ code }) => code,
    )

const crowd = (node, from, length) =>
  settled(Promise.all(Array.from({ length }, (_, at) => produce(node, from + at))))

const rows = (world, table) => settled(world.database.read((tables) => tables[table].select({})))

test('no crowd makes a stream forget a producer, in memory or over a crash', async () => {
  const world = await createWorld()
  const node = await world.start({ producersCached: 4 })
  await node.create('/t')
  await settled(produce(node, 'first', { epoch: 2 }))
  await crowd(node, 0, 1200)
  await node.flush()
  await crowd(node, 1200, 1300)
  const ask = (to) =>
    settled(
      Promise.all([
        produce(to, 'first', { epoch: 2 }),
        produce(to, 'first', { epoch: 1 }),
        produce(to, 700),
        produce(to, 2499),
      ]),
    )
  expect(await ask(node)).toEqual(['repeat', 'fenced', 'repeat', 'repeat'])
  node.service.halt()
  expect(await ask(await world.start())).toEqual(['repeat', 'fenced', 'repeat', 'repeat'])
  expect(await rows(world, 'streams')).toMatchObject([{ producers: 2501, endOffset: 2501 }])
})

test('appends keep their order while one of them waits for its producer', async () => {
  const node = await (await createWorld()).start({ producersCached: 0 })
  await node.create('/t')
  await settled(produce(node, 'a'))
  await node.flush()
  await crowd(node, 0, 3)
  const lookUp = node.holdRead()
  const sent = [
    produce(node, 'a', { seq: 1 }),
    produce(node, 2, { seq: 1 }),
    produce(node, 'a', { seq: 1 }),
  ]
  await settled(lookUp.reached)
  lookUp.release()
  expect(await settled(Promise.all(sent))).toEqual(['stored', 'stored', 'repeat'])
  expect((await node.read('/t')).slice(4)).toEqual(['a.1', '2.1'])
})

test("a new Kafka producer's second batch does not overtake its first, whose check failed", async () => {
  const node = await (await createWorld()).start()
  await node.create('/t')
  const partition = node.ownership.open.find('/t', 0)
  partition.topic = { ...partition.topic, schema: 's', schemaValidate: true }
  const check = vi.spyOn(Schemas.prototype, 'check').mockResolvedValue()
  onTestFinished(() => check.mockRestore())
  check.mockRejectedValueOnce(new PicoError('unavailable', 'too many checks are waiting'))
  const send = (sequence) =>
    node
      .send('/t', {
        batch: clientBatch([record(`${sequence}`)], { producer: { id: 1, epoch: 0, sequence } }),
      })
      .then(
        () => 'stored',
        ({ code }) => code,
      )
  expect(await settled(Promise.all([send(5), send(6)]))).toEqual(['unavailable', 'sequence_gap'])
  expect(await settled(Promise.all([send(5), send(6)]))).toEqual(['stored', 'stored'])
  expect(await node.read('/t')).toEqual(['5', '6'])
})

test('a full stream refuses new producers until an old one has been idle for a day', async () => {
  const world = await createWorld()
  let node = await world.start()
  await node.create('/t')
  await settled(produce(node, 'old'))
  await node.stop()
  const crowded = (tables) => ({
    ...tables,
    streams: {
      ...Object.fromEntries(
        ['skim', 'select'].map((call) => [call, (...args) => tables.streams[call](...args)]),
      ),
      find: async (where) =>
        tables.streams.find(where).then((row) => row && { ...row, producers: producersMax }),
      pick: async (...args) => ({
        ...(await tables.streams.pick(...args)),
        producers: producersMax,
      }),
    },
  })
  const { database } = world
  const backend = {
    commit: (request) => database.commit(request),
    read: (work) => database.read((tables) => work(crowded(tables))),
  }
  node = await world.start({ backend, producersCached: 0 })
  expect(await settled(produce(node, 'new'))).toBe('conflict')
  expect(await settled(produce(node, 'old'))).toBe('repeat')
  await node.stop()

  await pass(producerIdleMs)
  node = await world.start({ backend, producersCached: 0 })
  expect(await settled(produce(node, 'new'))).toBe('stored')
  await node.flush()
  expect(await rows(world, 'producers')).toMatchObject([{ key: 'p:new' }])
})

test('a deleted topic leaves no producer behind', async () => {
  const world = await createWorld()
  const node = await world.start()
  await node.create('/t')
  await crowd(node, 0, 1100)
  await node.flush()
  await settled(node.session.delete('/t'))
  await pass(5000)
  expect([await rows(world, 'producers'), await rows(world, 'streams')]).toEqual([[], []])
})
