import { describe, expect, test } from 'vitest'
import { clientBatch, record } from '../../protocol/test/batches.js'
import { catchUp, createWorld, pass, settled } from './world.js'

/** A producer that takes a new epoch with each transaction. Each call names the node that it asks. */
async function startProducer({ session }, timeoutMs = 60_000) {
  const claim = { transactionalId: 'id', line: undefined }
  let identity = await settled(session.transactions.start('id', { timeoutMs, current: null }))
  return {
    write(node, topic, body, sequence = 0) {
      const producer = {
        id: identity.producerId,
        epoch: identity.epoch,
        sequence,
        transactional: true,
      }
      return settled(
        node.send(topic, { batch: clientBatch([record(body)], { producer }), transaction: claim }),
      )
    },
    stage(node, topic, offset) {
      const commit = { memberId: '', generation: -1, offsets: [{ topic, partition: 0, offset }] }
      return settled(node.session.groups.stage('g', commit, { ...claim, ...identity }))
    },
    async end(node, outcome) {
      identity = await node.session.transactions.end({ ...claim, ...identity }, outcome)
    },
  }
}

async function begin(options = {}) {
  const world = await createWorld()
  const node = await world.start(options)
  await node.create('/t')
  const rows = (table) => settled(world.database.read((tables) => tables[table].select({})))
  return { world, node, rows, producer: await startProducer(node) }
}

async function bodiesIn({ session }, topic) {
  const reader = await settled(session.open(topic, 0, 'read'))
  const bodies = []
  for (let offset = 'start'; ; ) {
    const page = await settled(reader.read({ offset, maxBytes: 1e6 }))
    bodies.push(...page.batches.map(({ batch }) => batch.toString('latin1', 67, batch.length - 1)))
    offset = page.nextOffset
    if (offset >= page.endOffset) return bodies
  }
}

test('a commit is not shown until the journal has it', async () => {
  const { node, producer } = await begin()
  await producer.write(node, '/t', 'a')
  const journal = node.hold('create', /journal/)
  const committing = producer.end(node, 'commit')
  await settled(journal.reached)
  await pass(500)
  expect(await bodiesIn(node, '/t')).toEqual([])
  journal.release()
  await settled(committing)
  expect(await bodiesIn(node, '/t')).toEqual(['a'])
})

test('a commit whose marker is lost with its node is shown by the next, from the first read', async () => {
  const { world, node, producer, rows } = await begin()
  await producer.write(node, '/t', 'a')
  node.hold('create', /wal/)
  await settled(producer.end(node, 'commit'))
  await pass(1500)
  expect(await rows('participants')).toMatchObject([{ outcome: 'commit' }])
  node.service.halt()

  const next = await world.start()
  expect(await bodiesIn(next, '/t')).toEqual(['a'])
  await pass(1000)
  expect(await rows('participants')).toEqual([])
})

test('streams that nobody opens are told of a timeout, and an idle id is forgotten', async () => {
  const { world, node, producer, rows } = await begin()
  await producer.write(node, '/t', 'a')
  await producer.stage(node, '/t', 1)
  await node.stop()
  await world.start()
  await pass(65_000)
  expect(await rows('participants')).toEqual([])
  expect(await rows('transactions')).toMatchObject([{ state: 'aborted', epoch: 1 }])

  const calls = [{ name: 'expireTransactions', args: { spareProducerId: 0 } }]
  const nowMs = Date.now() + 7 * 24 * 60 * 60 * 1000
  await settled(world.database.commit({ calls, nowMs, mark: 'a week on', seen: [] }))
  expect(await rows('transactions')).toEqual([])
})

test("a transaction's offsets are not set again over a newer commit", async () => {
  const { world, node, producer } = await begin()
  const partitions = [{ topic: '/t', partition: 0 }]
  await producer.stage(node, '/t', 1)
  await settled(producer.end(node, 'commit'))
  const offsets = [{ ...partitions[0], offset: 2 }]
  await settled(node.session.groups.commit('g', { memberId: '', generation: -1, offsets }))
  node.service.halt()
  const next = await world.start()
  expect(await settled(next.session.groups.offsets('g', partitions))).toMatchObject([{ offset: 2 }])
})

test('many aborts stay hidden once they have left memory, and go with a trim', async () => {
  const { node, producer, rows } = await begin()
  const kept = []
  for (let round = 0; round < 120; round++) {
    await producer.write(node, '/t', `${round}`)
    await settled(producer.end(node, round % 5 === 0 ? 'commit' : 'abort'))
    if (round % 5 === 0) kept.push(`${round}`)
    if (round % 40 === 39) await node.flush()
  }
  expect(await bodiesIn(node, '/t')).toEqual(kept)
  await node.trim('/t', 200)
  await pass(5000)
  expect(await rows('aborts')).toHaveLength(16)
  expect(await bodiesIn(node, '/t')).toEqual(kept.slice(20))
})

describe.each([
  ['age', { retentionMs: 200_000 }],
  ['size', { retentionBytes: 1000 }],
])('retention by %s', (_, retention) => {
  const large = 'b'.repeat(1000)

  /** Leaves a transaction open, with a first record that the retention will drop. */
  async function beginLong() {
    const { world, node, rows } = await begin()
    const producer = await startProducer(node, 900_000)
    await producer.write(node, '/t', 'old')
    await node.flush()
    await pass(300_000)
    await producer.write(node, '/t', large, 1)
    await node.append('/t', 'plain')
    async function cutAndRestart() {
      await node.flush()
      await settled(node.session.alter('/t', retention))
      await pass(5000)
      expect((await rows('streams')).filter(({ topicId }) => topicId)).toMatchObject([
        { startOffset: 1 },
      ])
      const shown = await node.read('/t')
      node.service.halt()
      const next = await world.start()
      expect(await next.read('/t')).toEqual(shown)
      return next
    }
    return { world, node, producer, cutAndRestart }
  }

  test('cuts inside an aborted transaction, whose rest stays hidden', async () => {
    const { node, producer, cutAndRestart } = await beginLong()
    await settled(producer.end(node, 'abort'))
    expect(await (await cutAndRestart()).read('/t')).toEqual(['plain'])
  })

  test.each([
    ['abort', ['plain']],
    ['commit', [large, 'plain']],
  ])('cuts inside an open transaction, whose rest waits for its %s', async (outcome, shown) => {
    const { world, producer, cutAndRestart } = await beginLong()
    const next = await cutAndRestart()
    expect(await next.read('/t')).toEqual([])
    await settled(producer.end(next, outcome))
    expect(await next.read('/t')).toEqual(shown)
    await pass(2000)
    await next.stop()
    expect(await (await world.start()).read('/t')).toEqual(shown)
  })
})

test('lag ends at an open transaction, whether or not the partition is in memory', async () => {
  const { world, node, producer } = await begin()
  await node.append('/t', 'a', 'b')
  const offsets = [{ topic: '/t', partition: 0, offset: 1 }]
  await settled(node.session.groups.commit('g', { memberId: '', generation: -1, offsets }))
  await producer.write(node, '/t', 'undecided')
  const lagOn = async ({ service }) => (await settled(service.readGroupLags())).get('g')
  expect(await lagOn(node)).toBe(1)
  await node.stop()
  expect(await lagOn(await world.start())).toBe(1)
})

test('a producer that runs out of epochs gets a new id, and a repeat of that commit is answered', async () => {
  const { world, node } = await begin()
  const args = { transactionalId: 'id', timeoutMs: 1000, current: null, spareProducerId: 0 }
  for (let epoch = 0; epoch < 32_765; ) {
    const calls = Array(32_765 - epoch).fill({ name: 'startProducer', args })
    const request = { calls, nowMs: Date.now(), mark: `${epoch}`, seen: [] }
    epoch += (await world.database.commit(request)).outcomes.length
  }
  const { transactions } = node.session
  const last = await settled(transactions.start('id', { timeoutMs: 1000, current: null }))
  const claimant = { transactionalId: 'id', line: undefined, ...last }
  await settled(transactions.add(claimant, [{ topic: '/t', partition: 0 }]))
  const next = await settled(transactions.end(claimant, 'commit'))
  expect([last.epoch, next.epoch]).toEqual([32_766, 0])
  expect(next.producerId).not.toBe(last.producerId)
  expect(await settled(transactions.end(claimant, 'commit'))).toEqual(next)
})

/** Gives a function that says what the watch has told since its last call, but for creations. */
async function watch(node, from = 'beginning') {
  const watcher = await node.watch({ from })
  const news = async () => {
    await pass(1000)
    const told = []
    for (const { kind, to, closed } of (await catchUp(watcher)).changes) {
      if (kind === 'closed') told.push('topic closed')
      if (kind === 'moved' && to > 0) told.push(`moved to ${to}`)
      if (closed) told.push('partition closed')
    }
    return told
  }
  return Object.assign(news, { watcher })
}

async function listedAsClosed({ session }) {
  const { topics } = await settled(session.list({ limit: 10 }))
  return topics.filter(({ closed }) => closed).map(({ name }) => name)
}

test('a partition that closes in a transaction is told as closed after its records', async () => {
  const { world, node, producer } = await begin()
  const live = await watch(node)
  await live()
  const before = live.watcher.cursor
  await producer.write(node, '/t', 'a')
  const closer = await settled(node.session.open('/t', 0, 'close'))
  await settled(closer.append({ close: true }))
  await node.flush()
  expect(await listedAsClosed(node)).toEqual([])
  await node.stop()

  const next = await world.start()
  const watches = [await watch(next), await watch(next, before)]
  for (const news of watches) expect(await news()).toEqual([])
  expect(await listedAsClosed(next)).toEqual([])

  await settled(producer.end(next, 'commit'))
  await pass(4000)
  await next.flush()
  for (const news of [...watches, await watch(next), await watch(next, before)])
    expect(await news()).toEqual(['moved to 2', 'partition closed'])
  expect(await listedAsClosed(next)).toEqual(['/t'])
})

test.each([1, 2])(
  'a topic of %i is told as closed once its transactions end',
  async (partitions) => {
    const { node, producer } = await begin()
    await node.create('/u', { settings: { partitions } })
    const live = await watch(node)
    await live()
    await producer.write(node, '/u', 'a')
    await settled(node.session.close('/u'))
    const late = await watch(node)
    for (const news of [live, late]) expect(await news()).not.toContain('topic closed')
    expect(await listedAsClosed(node)).toEqual([])

    await settled(producer.end(node, 'commit'))
    for (const news of [live, late])
      expect(await news()).toEqual(['moved to 2', 'partition closed', 'topic closed'])
    expect(await listedAsClosed(node)).toEqual(['/u'])
  },
)

test('a partition that must write a marker as it opens is unavailable once the engine halts', async () => {
  const { world, node, producer } = await begin()
  await producer.write(node, '/t', 'a')
  await node.flush()
  node.hold('create', /wal/)
  await settled(producer.end(node, 'commit'))
  node.service.halt()

  const next = await world.start()
  next.engine.halt()
  await expect(bodiesIn(next, '/t')).rejects.toMatchObject({ code: 'unavailable' })
})

test('a watch misses no record of a transaction if a flush ends just before its marker', async () => {
  const { node, producer } = await begin()
  const open = (from) => node.watch({ names: [{ exact: '/t' }], from })
  const { cursor } = await open('now')
  await producer.write(node, '/t', 'a')
  const before = node.hold('create', /wal/)
  const appending = node.send('/t', { batch: clientBatch([record('b')]) })
  await settled(before.reached)
  const flushing = node.engine.flush()
  const marker = node.hold('create', /wal/)
  await settled(producer.end(node, 'commit'))
  await settled(marker.reached)
  before.release()
  await settled(Promise.all([appending, flushing]))
  marker.release()
  await pass(100)

  const { changes } = await catchUp(await open(cursor))
  expect(changes).toMatchObject([{ kind: 'moved', from: 0, to: 3 }])
})
