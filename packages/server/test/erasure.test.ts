import { gunzipSync } from 'node:zlib'
import { dump } from '@picomq/metadata'
import { expect, test } from 'vitest'
import { catchUp, createWorld, pass, settled } from './world.js'

/** The keys, and the tables, in which the text stands. */
async function traces(world, text) {
  const found = []
  for (const key of await world.keys('')) {
    const bytes = await world.store.get(key)
    if ((/journal|snapshot/.test(key) ? gunzipSync(bytes) : bytes).includes(text)) found.push(key)
  }
  await world.database.read(async (tables) => {
    for await (const { line } of dump(tables))
      if (line.includes(text)) found.push(line.slice(0, 24))
    for (const name of ['log', 'journal'])
      if (JSON.stringify(await tables[name].select({})).includes(text)) found.push(name)
  })
  return found
}

const begin = (node, prefix = '/u/ann/', includeForks = false) =>
  settled(node.session.admin.erasures.begin(prefix, { includeForks }))

async function reach(node, { id }, stages = ['done', 'stopped']) {
  for (let waitedMs = 0; waitedMs < 120_000; waitedMs += 20) {
    const report = await settled(node.session.admin.erasures.get(id))
    if (stages.includes(report.stage)) return report
    await pass(20)
  }
  throw new Error(`erasure ${id} did not reach ${stages}`)
}

const erase = async (node, ...asked) => reach(node, await begin(node, ...asked))
const filler = 'x'.repeat(5000)

/** Ann's records lie in two shared objects and in the WAL. A third object has none of them. */
async function crowd(options, worldOptions) {
  const world = await createWorld(worldOptions)
  const node = await world.start(options)
  for (const name of ['/u/ann/ann-chat', '/u/anna/chat', '/other']) await node.create(name)
  for (const flushed of [true, true, false]) {
    await node.append('/u/ann/ann-chat', 'ann-secret')
    await node.append('/u/anna/chat', filler)
    if (flushed) await node.flush()
  }
  return { world, node }
}

const dataKeys = (world) => world.keys('/data/')

test('an erasure leaves no record and no name, and its neighbours whole', async () => {
  const { world, node } = await crowd()
  expect((await traces(world, 'ann-secret')).length).toBe(3)
  expect(await erase(node)).toMatchObject({ stage: 'done', topics: 1, objects: 2, fault: null })
  expect([await traces(world, 'ann-secret'), await traces(world, '/u/ann/')]).toEqual([[], []])
  expect(await node.read('/u/anna/chat')).toEqual([filler, filler, filler])
})

test("it rewrites no object for another's deleted or trimmed records", async () => {
  const { world, node } = await crowd()
  await node.flush()
  const before = await dataKeys(world)
  await node.append('/other', 'gone')
  await node.append('/u/anna/chat', 'cut')
  await node.create('/kept')
  await node.append('/kept', filler)
  await node.flush()
  const [unrelated] = (await dataKeys(world)).filter((key) => !before.includes(key))
  await settled(node.session.delete('/other'))
  await erase(node)
  expect(await dataKeys(world)).toContain(unrelated)
})

test('it reaches topics that were deleted before, and copies that a merge left behind', async () => {
  const { world, node } = await crowd()
  await node.create('/large')
  for (let round = 0; round < 10; round++) {
    await node.append('/u/ann/ann-chat', 'ann-secret')
    await node.append('/large', 'x'.repeat(2 ** 20))
    await node.flush()
  }
  await pass(5000)
  await settled(node.session.delete('/u/ann/ann-chat'))
  await pass(60_000)
  expect((await traces(world, 'ann-secret')).length).toBeGreaterThan(9)
  expect(await erase(node)).toMatchObject({ stage: 'done', topics: 0 })
  expect([await traces(world, 'ann-secret'), await traces(world, 'ann-chat')]).toEqual([[], []])
  expect(await node.read('/large')).toHaveLength(10)
})

test('a fork outside the prefix is named, and goes only if it is included', async () => {
  const { world, node } = await crowd()
  await node.create('/copy', { fork: { source: '/u/ann/ann-chat' } })
  await node.create('/ann-copy', { fork: { source: '/copy' } })
  await settled(node.session.delete('/copy'))
  await expect(begin(node)).rejects.toThrow(/hold its records: \/ann-copy\./)
  expect(await node.read('/u/ann/ann-chat')).toHaveLength(3)
  expect(await erase(node, '/u/ann/', true)).toMatchObject({ stage: 'done', topics: 2 })
  expect(await traces(world, 'ann-')).toEqual([])
})

test('a fork that is made meanwhile stops it', async () => {
  const { world, node } = await crowd()
  await node.flush()
  const erasure = await begin(node)
  await node.create('/late', { fork: { source: '/u/ann/ann-chat' } })
  expect(await reach(node, erasure)).toMatchObject({
    stage: 'stopped',
    fault: expect.stringMatching(/\/late/),
  })
  expect(await node.read('/late')).toHaveLength(3)
  await erase(node, '/u/ann/', true)
  expect([await traces(world, 'ann-'), await traces(world, '/late')]).toEqual([[], []])
})

test('a fork that is made meanwhile inside the prefix goes too', async () => {
  const { world, node } = await crowd()
  await node.flush()
  const commit = world.database.commit.bind(world.database)
  const { id } = await settled(node.session.topic('/u/ann/ann-chat'))
  const settings = await settled(world.database.read(({ topics }) => topics.find({ id })))
  // It comes between the listing of the prefix and the first deletion.
  world.database.commit = async (request) => {
    if (request.calls.some(({ name }) => name === 'beginDelete')) {
      world.database.commit = commit
      const fork = { topicId: id, point: '3', offset: 0, sharedEnd: 3, revision: null }
      const args = { by: node.incarnation, id: 'late', name: '/u/ann/a', settings, fork }
      const calls = [{ name: 'createTopic', args: { ...args, closed: false } }, ...request.calls]
      const { outcomes, ...rest } = await commit({ ...request, calls })
      expect(outcomes[0].ok).toBe(true)
      return { ...rest, outcomes: outcomes.slice(1) }
    }
    return commit(request)
  }
  expect(await erase(node)).toMatchObject({ stage: 'done', topics: 2 })
  expect(await traces(world, 'ann-')).toEqual([])
})

test('a topic that is made after the deletion stays, though the round begins again', async () => {
  const { world, node } = await crowd()
  const hold = node.hold('delete', /wal/)
  const erasure = await begin(node)
  await settled(hold.reached)
  await reach(node, erasure, ['flushing'])
  await node.create('/u/ann/new')
  await node.append('/u/ann/new', 'fresh')
  await pass(40_000)
  hold.release()
  expect(await reach(node, erasure)).toMatchObject({ stage: 'done', topics: 1 })
  expect(await node.read('/u/ann/new')).toEqual(['fresh'])
  expect(await traces(world, 'ann-')).toEqual([])
})

test("a topic that is made in the commit that forgets its tenant's usage is counted", async () => {
  const world = await createWorld()
  const node = await world.start()
  await settled(node.session.tenants.setPolicy('/u/*/', {}, { replace: false }))
  await node.create('/u/ann/old')
  await node.append('/u/ann/old', 'secret')
  await node.flush()
  const [settings] = await settled(world.database.read(({ topics }) => topics.select({})))
  const commit = world.database.commit.bind(world.database)
  world.database.commit = async (request) => {
    if (!request.calls.some(({ name }) => name === 'forgetNames')) return commit(request)
    const args = { by: node.incarnation, id: 'new', name: '/u/ann/new', settings, closed: false }
    const calls = [{ name: 'createTopic', args }, ...request.calls]
    const { outcomes, ...rest } = await commit({ ...request, calls })
    return { ...rest, outcomes: outcomes.slice(1) }
  }
  await erase(node)
  expect(await settled(world.database.read(({ usage }) => usage.select({})))).toMatchObject([
    { prefix: '/u/ann/', topics: 1 },
  ])
})

test('a watch resumes across an erasure, and hears of it with no name', async () => {
  const { node } = await crowd()
  const open = (from) => node.watch({ names: [{ prefix: '/u/' }], from })
  const first = await open('now')
  const { cursor } = first
  first.close()
  const { id } = await settled(node.session.topic('/u/ann/ann-chat'))
  await erase(node)
  await node.append('/u/anna/chat', 'later')
  const { changes } = await catchUp(await open(cursor))
  expect(changes).toMatchObject([
    { kind: 'deleted', topic: '/u/', topicId: id },
    { kind: 'moved', topic: '/u/anna/chat', to: 4 },
  ])
})

test('a fork inside the prefix leaves its source whole', async () => {
  const { world, node } = await crowd()
  await node.create('/u/ann/fork', { fork: { source: '/u/anna/chat' } })
  await node.append('/u/ann/fork', 'ann-own')
  await node.flush()
  await erase(node)
  expect(await traces(world, 'ann-')).toEqual([])
  expect(await node.read('/u/anna/chat')).toHaveLength(3)
})

test.each(['/u/ann', '/_groups/', '/u//', '/u/../'])(
  '%s is refused as a prefix',
  async (prefix) => {
    const { node } = await crowd()
    await expect(begin(node, prefix)).rejects.toMatchObject({ code: 'bad_request' })
  },
)

test.each(['deleting', 'flushing', 'rewriting'])(
  'it goes on after a crash while %s, and a restore brings nothing back',
  async (stage) => {
    const { world, node } = await crowd()
    const erasure = await begin(node)
    await reach(node, erasure, [stage])
    node.service.halt()
    const next = await world.start()
    expect((await reach(next, erasure)).stage).toBe('done')
    expect(await traces(world, 'ann-')).toEqual([])

    next.service.halt()
    const restored = await world.start({ backend: await world.newDatabase(), restore: true })
    const { topics } = await settled(restored.session.list({ limit: 10 }))
    expect(topics.map(({ name }) => name)).toEqual(['/other', '/u/anna/chat'])
    expect(await restored.read('/u/anna/chat')).toHaveLength(3)
  },
)

test("it waits for another node's WAL, and for the takeover of a dead one's", async () => {
  const world = await createWorld({ exclusive: false })
  const owner = await world.start({ nodeId: 2 })
  await owner.create('/u/ann/ann-chat')
  const node = await world.start({ nodeId: 1 })
  await owner.append('/u/ann/ann-chat', 'ann-secret')
  const hold = owner.hold('delete', /wal/)
  const erasure = await begin(node)
  await settled(hold.reached)
  await pass(3000)
  expect((await reach(node, erasure, ['flushing'])).topics).toBe(1)
  owner.service.halt()
  expect((await reach(node, erasure)).stage).toBe('done')
  expect(await traces(world, 'ann-')).toEqual([])
})

test('it reaches a slot that a frozen node wrote after its WAL had been swept', async () => {
  const world = await createWorld({ exclusive: false })
  const owner = await world.start({ nodeId: 2 })
  await owner.create('/u/ann/ann-chat')
  const node = await world.start({ nodeId: 1 })
  await owner.append('/u/ann/ann-chat', 'ann-secret')
  const [slot] = await traces(world, 'ann-secret')
  const bytes = await world.store.get(slot)
  owner.service.halt()
  await pass(40_000)
  expect(await world.store.create(slot, [bytes])).toBe('created')
  await pass(20_000)
  expect(await traces(world, 'ann-secret')).toContain(slot)
  expect((await erase(node)).stage).toBe('done')
  expect(await traces(world, 'ann-')).toEqual([])
})

test('one that a damaged object holds up shows why, costs little, and ends once that is mended', async () => {
  const { world, node: first } = await crowd()
  const pastWal = (await world.keys('/wal/')).at(-1).replace(/[^/]*$/, '')
  first.service.halt()
  const node = await world.start()
  await pass(60_000)
  const [key] = await dataKeys(world)
  const bytes = await world.store.get(key)
  await world.store.delete([key])
  const erasure = await begin(node)
  await pass(10_000)
  world.requests.length = 0
  const faults = []
  for (let second = 0; second < 100; second++) {
    await pass(1000)
    faults.push((await settled(node.session.admin.erasures.get(erasure.id))).fault)
  }
  expect([...new Set(faults)]).toEqual([expect.stringContaining('is damaged')])
  expect(world.requests).not.toContain(`list ${pastWal}`)

  await world.store.put(key, [bytes])
  await pass(3_600_000)
  expect((await reach(node, erasure)).stage).toBe('done')
  expect(world.requests).toContain(`list ${pastWal}`)
})

test('it waits for a merge that has read the records, and not yet written them', async () => {
  const { world, node } = await crowd()
  for (let round = 0; round < 5; round++) {
    await node.append('/u/ann/ann-chat', 'ann-secret')
    await node.flush()
  }
  await node.append('/u/ann/ann-chat', 'ann-secret')
  await node.flush()
  const hold = node.hold('put', /data/)
  await settled(hold.reached)
  const erasure = await begin(node)
  await pass(10_000)
  expect((await settled(node.session.admin.erasures.get(erasure.id))).stage).toBe('flushing')
  hold.release()
  await reach(node, erasure)
  expect(await traces(world, 'ann-')).toEqual([])
})

test('a trim into an append leaves a fork the records that it shares', async () => {
  const { world, node } = await crowd({ eraseWithinMs: 20_000 })
  await node.append('/other', 'a', 'b', 'c')
  await node.create('/fork', { fork: { source: '/other' } })
  await node.trim('/other', 2)
  await node.trim('/fork', 1)
  await pass(20_000)
  await node.stop()
  const next = await world.start()
  expect([await next.read('/other'), await next.read('/fork')]).toEqual([['c'], ['b', 'c']])
})

test('what is deleted, trimmed or expired leaves within the bound', async () => {
  const { world, node } = await crowd({ eraseWithinMs: 600_000 })
  await node.create('/trimmed')
  await node.create('/aged', { settings: { retentionMs: 1000 } })
  await node.append('/trimmed', 'ann-trimmed')
  await node.append('/trimmed', 'ann-cut', 'kept')
  await node.append('/aged', 'ann-aged')
  await node.flush()
  await node.trim('/trimmed', 2)
  await settled(node.session.delete('/u/ann/ann-chat'))
  await pass(200_000)
  expect((await traces(world, 'ann-')).length).toBeGreaterThan(3)
  await pass(400_000)
  expect(await traces(world, 'ann-')).toEqual([])
  expect(await node.read('/trimmed')).toEqual(['kept'])

  await pass(600_000)
  world.requests.length = 0
  await pass(600_000)
  expect(world.requests).toEqual([])
})

const subscribe = (node, topics) => {
  const applicant = { memberId: '', clientId: 'c', clientHost: '', sessionTimeoutMs: 10_000 }
  return settled(node.session.groups.subscribe('g', { ...applicant, topics }))
}

test('an erasure reaches the names in a group that has been deleted', async () => {
  const { world, node } = await crowd()
  await node.flush()
  const member = await subscribe(node, ['/u/ann/ann-chat'])
  await node.append('/other', filler)
  await node.flush()
  await settled(node.session.groups.leave('g', [member]))
  await settled(node.session.groups.delete('g'))
  await erase(node)
  expect(await traces(world, 'ann-')).toEqual([])
})

test.each(['leaves', 'dies with its node'])(
  "a deleted topic's name leaves a group whose member %s",
  async (how) => {
    const options = { eraseWithinMs: 600_000 }
    let { world, node } = await crowd(options)
    const member = await subscribe(node, ['/u/ann/ann-chat', '/other'])
    if (how === 'leaves') await settled(node.session.groups.leave('g', [member]))
    else {
      node.service.halt()
      node = await world.start(options)
    }
    await settled(node.session.delete('/u/ann/ann-chat'))
    await pass(600_000)
    expect(await traces(world, 'ann-')).toEqual([])
    const { generation } = await settled(node.session.groups.describe('g'))
    expect(generation).toBe(2)
  },
)
