import { expect, test } from 'vitest'
import { createWorld, pass, recordsOf, settled } from './world.js'

async function twoNodes(engine = {}) {
  const world = await createWorld({ exclusive: false })
  const old = await world.start({ engine })
  await old.create('/t')
  await old.append('/t', 'first')
  return { world, old, next: await world.start({ nodeId: 2 }) }
}

test('a replaced writer cannot acknowledge, even after its WAL has been swept', async () => {
  const { world, old, next } = await twoNodes()
  const write = old.hold('create', /\/wal\//)
  const append = old.send('/t', { records: recordsOf('late') })
  append.catch(() => {})
  await settled(write.reached)
  old.databaseDown = true

  await pass(19_000)
  expect(await world.keys(`/wal/${old.incarnation}/`)).toEqual([expect.stringMatching(/\/1$/)])
  write.release()
  await expect(settled(append)).rejects.toMatchObject({ code: 'outcome_unknown' })
  expect(await settled(old.service.failed)).toMatchObject({ code: 'fenced' })
  expect(await next.read('/t')).toEqual(['first'])
})

test('a write that beats the seal to its slot is acknowledged and kept', async () => {
  const { old, next } = await twoNodes()
  old.databaseDown = true
  const seal = next.hold('create', /\/wal\//)
  const takeover = next.takeOver(old)
  await settled(seal.reached)
  await old.append('/t', 'second')
  seal.release()
  await settled(takeover)
  expect(await next.read('/t')).toEqual(['first', 'second'])
})

test('the walk starts at the watermark, above the slots that the writer has deleted', async () => {
  const { old, next } = await twoNodes()
  await old.flush()
  await old.append('/t', 'second')
  old.service.halt()
  await settled(next.takeOver(old))
  expect(await next.read('/t')).toEqual(['first', 'second'])
})

test('a fenced writer cannot flush, so cannot delete slots ahead of the walker', async () => {
  const { world, old, next } = await twoNodes()
  const firstRead = next.hold('get', /\/wal\/.*\/0$/)
  const takeover = next.takeOver(old)
  await settled(firstRead.reached)
  await expect(old.flush()).rejects.toThrow()
  expect(await world.keys(`/wal/${old.incarnation}/0`)).toHaveLength(1)
  firstRead.release()
  await settled(takeover)
  expect(await next.read('/t')).toEqual(['first'])
})

test('a slot beyond a gap was never acknowledged, and is not recovered', async () => {
  const { old, next } = await twoNodes({ batchBytesMax: 1 })
  old.hold('create', /\/wal\/.*\/1$/)
  const answers = []
  for (const body of ['stuck', 'beyond']) {
    old.send('/t', { records: recordsOf(body) }).then(
      () => answers.push(body),
      () => {},
    )
  }
  await pass(100)
  await settled(next.takeOver(old))
  expect(answers).toEqual([])
  expect(await next.read('/t')).toEqual(['first'])
})

test('a close that added no record survives', async () => {
  const { old, next } = await twoNodes()
  await old.flush()
  await settled(old.send('/t', { close: true }))
  await settled(next.takeOver(old))
  await expect(next.append('/t', 'more')).rejects.toMatchObject({ code: 'closed' })
})

test('a node that is cut off from the database proves itself before it says where a stream ends', async () => {
  const { old, next } = await twoNodes()
  const partition = await old.session.open('/t', 0, 'read')
  old.databaseDown = true
  await pass(3000)
  expect(await settled(partition.status())).toMatchObject({ endOffset: 1 })
  await pass(5000)
  await next.append('/t', 'second')
  await expect(settled(partition.status())).rejects.toMatchObject({ code: 'unavailable' })
})

test('a node that is replaced just after it looked for a seal reports no old end', async () => {
  const { old, next } = await twoNodes()
  const partition = await old.session.open('/t', 0, 'read')
  old.databaseDown = true
  await pass(600)
  await settled(partition.status())
  await settled(next.takeOver(old))
  await next.append('/t', 'second')
  await expect(settled(partition.status())).rejects.toMatchObject({ code: 'unavailable' })
})

test('readers share one look for a seal, and an idle node makes none', async () => {
  const world = await createWorld()
  const node = await world.start()
  await node.create('/t')
  const partition = await node.session.open('/t', 0, 'read')
  await pass(5000)
  world.requests.length = 0
  await pass(30_000)
  await settled(Promise.all([1, 2, 3].map(() => partition.status())))
  await settled(partition.status())
  expect(world.requests).toEqual([expect.stringMatching(/^get .*\/wal\//)])
})

test('an idle stream stays in memory while a reader waits for that look', async () => {
  const world = await createWorld()
  const node = await world.start({ streamIdleMs: 2000 })
  await node.create('/t')
  const partition = await node.session.open('/t', 0, 'read')
  const look = node.hold('get', /\/wal\//)
  const status = partition.status()
  await pass(5000)
  look.release()
  expect(await settled(status)).toMatchObject({ endOffset: 0 })
})

test('a create whose records never became durable leaves nothing, not even its name', async () => {
  const world = await createWorld()
  const first = await world.start()
  const write = first.hold('create', /\/wal\//)
  first.session.create('/t', { records: recordsOf('lost') }).catch(() => {})
  await settled(write.reached)
  first.service.halt()

  const second = await world.start()
  await expect(second.read('/t')).rejects.toMatchObject({ code: 'not_found' })
  expect(await second.create('/t', { records: recordsOf('kept') })).toMatchObject({ created: true })
  expect(await second.read('/t')).toEqual(['kept'])
})

test('a topic is found once its create is answered, even beside a slow look-up from before', async () => {
  const { old, next } = await twoNodes()
  const reply = next.holdRead()
  const early = next.session.open('/new', 0, 'read').catch(({ code }) => code)
  await settled(reply.reached)
  await old.create('/new')
  const late = next.session.open('/new', 0, 'read').catch(({ code }) => code)
  reply.release()
  expect(await settled(early)).toBe('not_found')
  expect(await settled(late)).not.toBe('not_found')
})

test('a crash in the middle of a delete leaves a WAL that can be recovered', async () => {
  const world = await createWorld()
  const node = await world.start({ engine: { batchBytesMax: 1 } })
  const { topic } = await node.create('/t')
  await node.append('/t', 'left out of the flush')
  const upload = node.hold('create', /\/wal\//)
  const late = node.send('/t', { records: recordsOf('still in the WAL') })
  await settled(upload.reached)

  // The first two steps of a delete, with nothing else to finish it.
  await settled(
    world.database.commit({
      calls: [{ name: 'beginDelete', args: { by: node.incarnation, topicId: topic.id } }],
      nowMs: Date.now(),
      mark: crypto.randomUUID(),
      seen: [],
    }),
  )
  await node.ownership.discard(topic)
  node.engine.flushWithin(0)
  await pass(100)
  upload.release()
  await settled(late)
  expect(
    await world.database.read(({ streams }) => streams.find({ topicId: topic.id })),
  ).toMatchObject({
    owner: node.incarnation,
    endOffset: 0,
  })
  node.service.halt()

  const next = await world.start()
  expect(await next.create('/t')).toMatchObject({ created: true })
})
