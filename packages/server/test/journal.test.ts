import { dump, readHead } from '@picomq/metadata'
import { MemoryStore } from '@picomq/s3stream'
import { openMetadata } from '@picomq/sql'
import { expect, test } from 'vitest'
import { noAuth } from '../src/index.js'
import { createWorld, pass, recordsOf, settled } from './world.js'

const emptyDatabase = () => openMetadata('sqlite::memory:')

async function worldWithData(options) {
  const world = await createWorld(options)
  const node = await world.start()
  await node.create('/t')
  await node.append('/t', 'kept')
  return { world, node }
}

/** Whether the promise is still pending after a while. */
async function waits(promise) {
  let pending = true
  promise.finally(() => (pending = false)).catch(() => {})
  await pass(2000)
  return pending
}

async function rowsOf(backend, tables) {
  const lines = await backend.read(async (all) => {
    const found = []
    for await (const { line } of dump(all)) found.push(JSON.parse(line)[0])
    return found
  })
  return lines.filter(([, table]) => tables.includes(table))
}

function copyOf(store) {
  const copy = new MemoryStore()
  for (const [key, bytes] of store.objects) copy.objects.set(key, bytes)
  return copy
}

async function backUp(database) {
  const [backup, lines] = [await emptyDatabase(), []]
  const to = await database.read(async (tables) => {
    for await (const { line } of dump(tables)) lines.push(line)
    return readHead(tables)
  })
  await backup.commit({ restore: { from: await backup.read(readHead), to, lines } })
  return backup
}

const journalKeys = async (world) =>
  (await world.keys('/journal/')).sort((a, b) => a.split('/').pop() - b.split('/').pop())

test('an empty database is refused, and the message says both ways on', async () => {
  const { world, node } = await worldWithData()
  await node.stop()
  const before = await world.keys('')
  await expect(world.start({ backend: await emptyDatabase() })).rejects.toThrow(
    /--restore.*separate cluster/,
  )
  expect(await world.keys('')).toEqual(before)
})

test('a restore gives the same rows, from a snapshot of several pages and the journal after it', async () => {
  const { world, node } = await worldWithData()
  await node.create('/wide', { settings: { partitions: 2500 } })
  for (let round = 0; round < 3; round++) {
    await node.append('/t', `round ${round}`)
    await node.flush()
  }
  await settled(node.session.admin.snapshot())
  await node.create('/fork', { fork: { source: '/t', offset: 2 } })
  await node.trim('/t', 1)
  await settled(node.session.delete('/wide'))
  await pass(30_000)
  await node.stop()

  const tables = ['topics', 'streams', 'ranges']
  const expected = await rowsOf(world.database, tables)
  const backend = await emptyDatabase()
  const restored = await world.start({ backend, restore: true })
  expect(await rowsOf(backend, tables)).toEqual(expected)
  expect(await restored.read('/fork')).toEqual(['kept', 'round 0'])
})

test('no answer rests on a commit that is not in the bucket', async () => {
  const { node } = await worldWithData()
  const publish = node.hold('create', /\/journal\//)
  const created = node.session.create('/new', {})
  await settled(publish.reached)
  const answers = [created, node.session.create('/new', {}), node.session.topic('/new')]
  expect(await Promise.all(answers.map(waits))).toEqual([true, true, true])
  // A stream that is open needs no commit.
  expect(await node.append('/t', 'more')).toMatchObject({ startOffset: 1 })
  publish.release()
  expect(await settled(Promise.all(answers))).toMatchObject([
    { created: true },
    { created: false },
    { name: '/new' },
  ])
})

test('no slot is written for a stream that the bucket does not know, or deleted before its flush is there', async () => {
  const { world, node } = await worldWithData()
  const publish = node.hold('create', /\/journal\//)
  const slots = await world.keys('/wal/')
  const created = node.session.create('/new', { records: recordsOf('first') })
  expect(await waits(created)).toBe(true)
  expect(await world.keys('/wal/')).toEqual(slots)
  publish.release()
  await settled(created)

  const upload = node.hold('create', /\/data\//)
  const flushed = node.service.parts.engine.flush()
  await settled(upload.reached)
  const second = node.hold('create', /\/journal\//)
  upload.release()
  await settled(flushed)
  await settled(second.reached)
  expect(await world.keys('/wal/')).toEqual(expect.arrayContaining(slots))
  node.service.halt()
  const restored = await world.start({ backend: await emptyDatabase(), restore: true })
  expect([await restored.read('/t'), await restored.read('/new')]).toEqual([['kept'], ['first']])
})

test.each([
  ['taken', false],
  ['collected', true],
])('a replaced database stops when its next key is %s', async (_, collect) => {
  const { world, node } = await worldWithData()
  const next = await world.start({ backend: await emptyDatabase(), restore: true })
  if (collect) await settled(next.session.admin.snapshot())
  await expect(node.create('/late')).rejects.toMatchObject({ code: 'outcome_unknown' })
  expect((await settled(node.service.failed)).message).toMatch(/another database has taken/)

  await next.create('/late', { settings: { contentType: 'text/csv' } })
  await next.stop()
  const last = await world.start({ backend: await emptyDatabase(), restore: true })
  expect(await settled(last.session.topic('/late'))).toMatchObject({ contentType: 'text/csv' })
})

test.each([
  ['the end of a stream', (node) => node.read('/t')],
  ['a topic that it does not know', (node) => node.read('/new')],
  [
    'the registry',
    ({ session }) => settled(session.registry.setting('compatibility', null, { orGlobal: true })),
  ],
  ['a list', (node) => settled(node.session.list({ prefix: '/', limit: 10 }))],
])('a replaced node that was idle does not tell of %s', async (_, ask) => {
  const { world, node } = await worldWithData()
  await pass(70_000)
  const next = await world.start({ backend: await emptyDatabase(), restore: true })
  await next.append('/t', 'more')
  await next.create('/new')
  await expect(ask(node)).rejects.toMatchObject({ code: 'unavailable' })
})

test('two supervised nodes stop taking the bucket from each other, until the holder dies', async () => {
  const world = await createWorld()
  const start = async () => world.start({ backend: await emptyDatabase(), restore: true })
  const replaced = async (node) => {
    await node.append('/t', 'refused').catch(() => {})
    await settled(node.service.failed)
  }
  const first = await start()
  await first.create('/t', { records: recordsOf('kept') })
  const second = await start()
  await replaced(first)
  const holder = await start()
  await replaced(second)
  for (let tries = 0; tries < 3; tries++)
    await expect(start()).rejects.toThrow(/taken it from each other before/)
  await holder.append('/t', 'more')
  holder.service.halt()
  expect(await (await start()).read('/t')).toEqual(['kept', 'more'])
})

test('a restore that is cut short at any commit serves nothing, and is finished by the next', async () => {
  const { world, node } = await worldWithData()
  await node.stop()
  const backend = await emptyDatabase()
  let refusals = 0
  for (;;) {
    let steps = 0
    const commit = (request) =>
      request.restore && steps++ ? Promise.reject(new Error('killed')) : backend.commit(request)
    const started = await world
      .start({ backend: { ...backend, commit }, restore: true })
      .catch((e) => e)
    if (started.message !== 'killed') {
      expect(await started.read('/t')).toEqual(['kept'])
      break
    }
    await expect(world.start({ backend })).rejects.toThrow('--restore')
    refusals++
  }
  expect(refusals).toBeGreaterThan(4)
})

test.each([
  ['missing', (store, key) => store.delete([key])],
  ['damaged', (store, key) => store.objects.get(key).fill(0, 20, 24)],
])(
  'a journal object that is %s stops a restore, until the loss is accepted',
  async (fault, harm) => {
    const { world, node } = await worldWithData()
    await node.create('/lost')
    const key = (await journalKeys(world)).at(-1)
    await node.create('/later')
    node.service.halt()
    await harm(world.store, key)

    const [backend, before] = [await emptyDatabase(), await world.keys('')]
    await expect(world.start({ backend, restore: true })).rejects.toThrow(
      new RegExp(`${key} is ${fault}.*--accept-loss`),
    )
    expect(await world.keys('')).toEqual(before)
    const restored = await world.start({ backend, restore: true, acceptLoss: true })
    expect(await restored.read('/t')).toEqual(['kept'])
    await expect(restored.read('/later')).rejects.toMatchObject({ code: 'not_found' })
    await restored.create('/new', { records: recordsOf('new') })
    await restored.stop()
    const again = await world.start({ backend: await emptyDatabase(), restore: true })
    expect(await again.read('/new')).toEqual(['new'])
  },
)

test('a store that lacks what the database published is refused, and can be written afresh', async () => {
  const { world, node } = await worldWithData()
  await node.stop()
  await world.store.delete((await journalKeys(world)).slice(-2))
  await expect(world.start({ restore: true })).rejects.toThrow(/lacks commits.*--accept-loss/)
  await (await world.start({ acceptLoss: true })).stop()
  const restored = await world.start({ backend: await emptyDatabase(), restore: true })
  expect(await restored.read('/t')).toEqual(['kept'])
})

test('where a store holds two clusters, a restore asks which', async () => {
  const { world, node } = await worldWithData()
  await node.stop()
  const first = world.store
  world.store = new MemoryStore()
  await (await world.start({ backend: await emptyDatabase() })).stop()
  for (const [key, bytes] of first.objects) world.store.objects.set(key, bytes)

  const ids = (await world.keys('cluster.json')).map((key) => key.split('/')[0]).sort()
  const backend = await emptyDatabase()
  await expect(world.start({ backend, restore: true })).rejects.toThrow(
    new RegExp(`${ids.join('.*')}.*--restore-from`),
  )
  const restored = await world.start({ backend, restore: true, restoreFrom: ids[0] })
  expect(await restored.read('/t')).toEqual(['kept'])
})

test.each([
  ['store', (world, copy) => Object.assign(world, { store: copy }) && {}],
  ['WAL', (_, copy) => ({ walStore: copy })],
])('a node on a copy of the %s is refused, and the cluster goes on', async (what, useCopy) => {
  const { world, node } = await worldWithData({ exclusive: false })
  const [original, copy] = [world.store, copyOf(world.store)]
  await expect(world.start({ nodeId: 2, ...useCopy(world, copy) })).rejects.toThrow(
    `a copy or a namesake of the cluster's ${what}`,
  )
  world.store = original
  await node.create('/more')
  await node.stop()
  const restored = await world.start({ backend: await emptyDatabase(), restore: true })
  expect(await restored.read('/more')).toEqual([])
})

test('snapshots bound the journal, however many commits there have been', async () => {
  const { world, node } = await worldWithData()
  for (let count = 0; count < 2100; count++)
    await settled(node.session.alter('/t', { retentionMs: 1e9 + count }))
  await pass(3000)
  expect((await journalKeys(world)).length).toBeLessThan(200)
  expect(await world.keys('/snapshots/')).toHaveLength(1)
  node.service.halt()
  const restored = await world.start({ backend: await emptyDatabase(), restore: true })
  expect(await settled(restored.session.topic('/t'))).toMatchObject({ retentionMs: 1e9 + 2099 })
})

test('on a store that overwrites, two nodes of one database keep a journal that restores', async () => {
  const world = await createWorld({ exclusive: false })
  const { store } = world
  world.store = Object.assign(Object.create(store), {
    create: (key, parts) => store.put(key, parts).then(() => 'created'),
  })
  const options = { conditionalWrites: false, walStore: new MemoryStore() }
  const nodes = [await world.start(options), await world.start({ ...options, nodeId: 2 })]
  const slow = nodes[0].hold('create', /\/journal\//)
  const first = nodes[0].session.create('/a', {})
  await settled(slow.reached)
  await nodes[1].create('/b')
  slow.release()
  await settled(first)
  for (const node of nodes) node.service.halt()

  const restored = await world.start({ ...options, backend: await emptyDatabase(), restore: true })
  expect([await restored.read('/a'), await restored.read('/b')]).toEqual([[], []])
})

test('a first start that is cut short before its marker is finished by the next', async () => {
  const world = await createWorld()
  const { store } = world
  world.store = Object.assign(Object.create(store), {
    put: (key, parts) =>
      key.endsWith('cluster.json') ? Promise.reject(new Error('killed')) : store.put(key, parts),
  })
  await expect(world.start()).rejects.toThrow('killed')
  world.store = store
  expect(await (await world.start()).create('/t')).toMatchObject({ created: true })
})

test('a restore from a used copy of the store leaves a running cluster alone', async () => {
  const { world, node } = await worldWithData({ exclusive: false })
  world.store = copyOf(world.store)
  await (await world.start({ backend: await emptyDatabase(), restore: true })).stop()
  await node.append('/t', 'more')
  await expect(world.start({ nodeId: 2, restore: true })).rejects.toThrow(
    'node 1 is running on that database',
  )
  expect(await node.read('/t')).toEqual(['kept', 'more'])
})

test('a copy of a database and of its own WAL folder is refused while the original may run', async () => {
  const world = await createWorld()
  const walStore = Object.assign(new MemoryStore(), { location: 'file:///data/wal' })
  await world.start({ walStore })
  const copy = Object.assign(copyOf(walStore), { location: 'file:///copy/wal' })
  await expect(
    world.start({ backend: await backUp(world.database), walStore: copy }),
  ).rejects.toThrow('may be a copy')
})

test('an old database is refused though the object after its end is missing', async () => {
  const { world, node } = await worldWithData({ exclusive: false })
  await pass(100)
  const backend = await backUp(world.database)
  await node.create('/later')
  const key = (await journalKeys(world)).at(-1)
  await node.stop()
  await world.store.delete([key])
  await expect(world.start({ backend })).rejects.toThrow('is older than')
})

test('a read that outlasts the log does not pass for a database that has gone back', async () => {
  const { world, node } = await worldWithData({ exclusive: false })
  const slow = node.holdRead()
  const reading = node.service.readCounters(['topics'])
  await settled(slow.reached)
  const calls = [{ name: 'nextProducerId', args: 1 }]
  for (let count = 0; count < 20_050; count++)
    await world.database.commit({ calls, nowMs: 0, mark: `mark ${count}`, seen: [] })
  await node.create('/a')
  await node.create('/b')
  slow.release()
  await settled(reading)
  expect(await node.create('/c')).toMatchObject({ created: true })
})

test('after a database has gone back and been restored, an idle node asks the store nothing', async () => {
  const world = await createWorld({ exclusive: false })
  let { database } = world
  const backend = {
    read: (work) => database.read(work),
    commit: (request) => database.commit(request),
  }
  const node = await world.start({ backend, restore: true })
  const replica = await backUp(database)
  await node.create('/t')
  database = replica
  expect((await settled(node.service.failed)).message).toContain('has gone back')
  const restored = await world.start({ backend, restore: true })
  expect(await restored.read('/t')).toEqual([])
  await pass(20_000)
  world.requests.length = 0
  await pass(60_000)
  expect(world.requests).toEqual([])
})

test('the journal is not collected past a node that may be on a copy which knows less of it', async () => {
  const { world, node } = await worldWithData({ exclusive: false })
  const other = await world.start({ nodeId: 2 })
  await node.flush()
  await node.create('/last')
  // A commit that nobody waits for, which the other node sees while it is still pending.
  const calls = [{ name: 'scheduleSweep', args: { id: 'none', sweepAtMs: null } }]
  await world.database.commit({ calls, nowMs: 0, mark: 'pending', seen: [] })
  await pass(2500)
  other.databaseDown = true
  const before = await journalKeys(world)
  expect(await waits(node.session.admin.snapshot())).toBe(true)
  expect(await journalKeys(world)).toEqual(expect.arrayContaining(before))
})

/** Two nodes. After `split`, the other is on a copy of the database. */
async function twoPrimaries(relay = (answer) => answer) {
  const { world, node } = await worldWithData({ exclusive: false })
  let database = world.database
  const other = await world.start({
    nodeId: 2,
    weight: 0,
    backend: { read: (work) => database.read(work), commit: (calls) => database.commit(calls) },
    askNode: (_address, question) => node.service.gateway(noAuth).answerNode(question).then(relay),
  })
  const split = async () => {
    database = await backUp(world.database)
  }
  return { world, node, other, split }
}

test('a watch on a copy of the database does not pass over what another node has flushed', async () => {
  const { node, other, split } = await twoPrimaries()
  const watcher = await other.watch({ from: 'now' })
  await settled(watcher.next())
  const { cursor } = watcher
  watcher.close()
  await pass(11_000)

  await split()
  await node.append('/t', 'flushed')
  await node.flush()
  const misled = await other.watch({ from: cursor })
  await settled(misled.next())
  const { changes } = await settled((await node.watch({ from: misled.cursor })).next())
  expect(changes).toMatchObject([{ kind: 'moved', topic: '/t', from: 1, to: 2 }])
})

test('a walk on a copy of the database finds what was heard of before it was flushed elsewhere', async () => {
  const { node, other, split } = await twoPrimaries()
  await node.append('/t', 'heard')
  await other.watch({ from: 'now' })
  await split()
  await node.flush()
  await pass(100)
  const { changes } = await settled((await other.watch({ from: 'beginning' })).next())
  expect(changes).toMatchObject([{ kind: 'created' }, { kind: 'moved', topic: '/t', to: 2 }])
})

test('a walk that resumes on a copy of the database waits for the slots in its cursor', async () => {
  const { world, node, other, split } = await twoPrimaries()
  const gone = await world.start({ nodeId: 3 })
  await gone.create('/a')
  await gone.stop()
  await other.watch({ from: 'now' })
  await split()
  await node.append('/a', 'under an owner that the copy does not know')
  const misled = await other.watch({ from: (await node.watch({ from: 'beginning' })).cursor })
  await settled(misled.next())
  const { changes } = await settled((await node.watch({ from: misled.cursor })).next())
  expect(changes).toContainEqual(expect.objectContaining({ topic: '/a', from: 0, to: 1 }))
})

test('a walk waits until it has heard all the unflushed moves of an owner', async () => {
  let [answers, reachable] = [0, false]
  const { node, other } = await twoPrimaries((answer) => {
    if (reachable) return answer
    if (answers++ > 0) throw new Error('no answer')
    return { ...answer, streams: [], numbers: [], more: true }
  })
  await node.append('/t', 'on a later page')
  const watcher = await other.watch({ from: 'beginning' })
  expect(await settled(watcher.next())).toEqual({ changes: [], upToDate: false })
  reachable = true
  await pass(1000)
  const { changes } = await settled(watcher.next())
  expect(changes).toMatchObject([{ kind: 'created' }, { kind: 'moved', topic: '/t', to: 2 }])
})
