import { randomUUID } from 'node:crypto'
import { PicoError, systemClock } from '@picomq/common'
import { Metadata, readHead, runCommands } from '@picomq/metadata'
import { expect, test } from 'vitest'
import { openDatabase } from '../../sql/src/sqlite/database.js'
import { createWorld, pass, recordsOf, settled } from './world.js'

const delay = (ms) => new Promise((resolve) => setTimeout(resolve, ms))
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index))

const rowOf = (world, { incarnation }) =>
  world.database.read(({ incarnations }) => incarnations.find({ id: incarnation }))
const stateOf = async (world, node) => (await rowOf(world, node)).state

test('a node with a long queue of commands is not taken for dead', async () => {
  const world = await createWorld({ exclusive: false })
  const { database } = world
  const commit = (request) => delay(500).then(() => database.commit(request))
  await world.start()
  const busy = await world.start({ nodeId: 2, backend: { ...database, commit } })
  await settled(Promise.all(times(6000, () => busy.session.registry.clear('mode', null))))
  expect(await stateOf(world, busy)).toBe('live')
})

test('a node with a long queue of queries is not taken for dead', async () => {
  const world = await createWorld({ exclusive: false })
  const { database } = world
  let queueMs = 0
  const read = (work) =>
    queueMs ? delay(queueMs).then(() => database.read(work)) : database.read(work)
  await world.start()
  const busy = await world.start({ nodeId: 2, backend: { ...database, read } })
  queueMs = 10_000
  await pass(15_000)
  expect(await stateOf(world, busy)).toBe('live')
})

test('large commands do not pile up in one commit, which would hold up the cluster', async () => {
  const world = await createWorld()
  const sizes = []
  async function commit(request) {
    const done = await world.database.commit(request)
    const run = request.calls.slice(0, done.outcomes.length)
    sizes.push(run.filter(({ name }) => name === 'createTopic').length)
    return done
  }
  const node = await world.start({ backend: { ...world.database, commit } })
  const settings = { partitions: 3000 }
  const results = await settled(
    Promise.all(times(3, (at) => node.session.create(`/wide/${at}`, { settings }))),
  )
  expect(results.map(({ created }) => created)).toEqual([true, true, true])
  expect(sizes.filter(Boolean)).toEqual([2, 1])
})

test('a flush of streams with many producers is spread over commits, the watermark last', async () => {
  const world = await createWorld()
  const watermarks = []
  async function commit(request) {
    const done = await world.database.commit(request)
    if (request.calls.some(({ name }) => name === 'commitFlush'))
      watermarks.push((await rowOf(world, node)).watermark)
    return done
  }
  const node = await world.start({ backend: { ...world.database, commit } })
  const names = times(40, (at) => `/t/${at}`)
  await settled(Promise.all(names.map((name) => node.session.create(name, {}))))
  const send = (name, id) =>
    node.send(name, { records: recordsOf(id), producer: { id, epoch: 0, seq: 0 } })
  await settled(Promise.all(names.flatMap((name) => times(320, (at) => send(name, `p${at}`)))))
  await node.flush()
  expect(watermarks.map(Boolean)).toEqual([...times(5, () => false), true])

  await node.stop()
  const next = await world.start()
  const repeat = { records: recordsOf('p7'), producer: { id: 'p7', epoch: 0, seq: 0 } }
  for (const name of ['/t/0', '/t/39']) {
    expect(await settled(next.send(name, repeat))).toMatchObject({ duplicate: true })
    expect(await next.read(name)).toHaveLength(320)
  }
})

test('a command that always times out does not take others with it', async () => {
  const { database } = await createWorld()
  const timeOut = () => Promise.reject(new PicoError('unavailable', 'statement timeout'))
  const writer = await openDatabase(':memory:', 'writer')
  const write = (work) => writer.write((tables) => work({ ...tables, streams: { skim: timeOut } }))
  const commit = (request) => runCommands({ write }, request)
  const metadata = new Metadata(
    { ...database, commit },
    { clock: systemClock, newId: randomUUID },
    await database.read(readHead),
  )
  const [slow, quick] = await settled(
    Promise.allSettled([
      metadata.execute('reclaimRanges', null),
      metadata.execute('nextProducerId', null),
    ]),
  )
  expect(slow.reason).toMatchObject({ code: 'outcome_unknown' })
  expect(quick.value).toBe(1)
})

test('opening many partitions amid changes does not read each row once for every other', async () => {
  const world = await createWorld()
  let reads = 0
  async function read(work) {
    reads++
    return world.database.read(work)
  }
  const node = await world.start({ backend: { ...world.database, read } })
  const { topic } = await node.create('/wide', { settings: { partitions: 200 } })
  const opening = Promise.all(times(200, (at) => node.session.open('/wide', at, 'read')))
  await settled(opening)
  reads = 0
  times(200, () => node.ownership.onNotice({ kind: 'topic', topicId: topic.id }))
  await settled(node.ownership.idle())
  expect(reads).toBeLessThan(20)
})

test('a fork of more ranges than one commit should copy is refused', async () => {
  const blocks = [{ endOffset: 1, length: 100, timeMs: 0, recordTimeMs: 0 }]
  const range = (at) => ({ startOffset: at, endOffset: at + 1, liveBytes: 100, blocks })
  const select = async (_, { limit = Infinity } = {}) => times(Math.min(limit, 20_000), range)
  const source = {
    id: 1,
    startOffset: 0,
    endOffset: 20_000,
    epoch: 1,
    lastTimeMs: 0,
    state: 'live',
  }
  const tables = {
    incarnations: { find: async () => source },
    topics: { find: async ({ id }) => id && source },
    streams: { find: async () => source },
    counters: { find: async () => undefined, insert() {} },
    ranges: { select },
    head: { find: async () => undefined },
  }
  const fork = { topicId: 'source', point: '20000+0', offset: 20_000, sharedEnd: 20_000 }
  const calls = [{ name: 'createTopic', args: { id: 'fork', name: '/fork', fork } }]
  const { outcomes } = await runCommands(
    { write: (work) => work(tables) },
    { calls, nowMs: 0, seen: [] },
  )
  expect(outcomes).toMatchObject([{ code: 'too_large' }])
})
