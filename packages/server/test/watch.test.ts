import { expect, test } from 'vitest'
import { catchUp, createWorld, pass, recordsOf, settled } from './world.js'

async function watched(node, request) {
  const watcher = await node.watch(request)
  const told = await catchUp(watcher)
  watcher.close()
  return told
}

const name = { root: '/t/', id: 's' }
const pullWake = {
  type: 'pull-wake',
  pattern: 'in/*',
  streams: [],
  webhookUrl: null,
  wakeStream: 'wakes',
  leaseTtlMs: 1000,
  description: null,
}
const subscribe = (node) => settled(node.session.subscriptions.put(name, pullWake, 'http://node-1'))

test('a walk tells the end of a stream whose records have all been trimmed', async () => {
  const node = await (await createWorld()).start()
  await node.create('/t/a')
  await node.append('/t/a', 'a', 'b', 'c')
  await node.trim('/t/a', 3)
  await node.flush()
  const { changes } = await watched(node, { names: [{ prefix: '/t/' }], from: 'beginning' })
  expect(changes).toMatchObject([{ kind: 'created' }, { kind: 'moved', topic: '/t/a', to: 3 }])
})

test('a cursor that names a topic outside the watch learns nothing of it', async () => {
  const node = await (await createWorld()).start()
  await node.create('/other/wide', { settings: { partitions: 501 } })
  const names = [{ prefix: '/t/' }]
  const [now] = (await watched(node, { names, from: 'now' })).cursors
  const from = (topic) =>
    `${now}~${Buffer.from(JSON.stringify([topic, 0, 0, 0])).toString('base64url')}`
  for (const topic of ['/other/wide', '/other/none']) {
    const { changes, cursors } = await watched(node, { names, from: from(topic) })
    expect([changes, cursors.length]).toEqual([[], 2])
  }
})

test("a cursor from before the cluster's first change is refused at once when it has expired", async () => {
  const node = await (await createWorld()).start({ eraseWithinMs: 40_000 })
  const request = { names: [{ prefix: '/t/' }] }
  const [from] = (await watched(node, { ...request, from: 'now' })).cursors
  await node.create('/t/a')
  expect((await watched(node, { ...request, from })).changes).toMatchObject([{ kind: 'created' }])
  await pass(120_000)
  // A subscription starts again from the beginning only on this answer.
  await expect(node.watch({ ...request, from })).rejects.toMatchObject({
    code: 'cursor_expired',
  })
})

test("a wake waits for its tenant's rate", async () => {
  const node = await (await createWorld()).start()
  await settled(node.session.tenants.setPolicy('/t/', { maxBytesPerSec: 1000 }, { replace: false }))
  for (const topic of ['/t/wakes', '/t/in/a']) await node.create(topic)
  await subscribe(node)
  await node.append('/t/in/a', 'x'.repeat(10_000))
  await pass(2000)
  expect(await node.read('/t/wakes')).toEqual([])
  await pass(20_000)
  expect(await node.read('/t/wakes')).toHaveLength(1)
})

test.each([[[]], [['c']]])(
  "a flush does not tell a topic's first records again, with %j after them",
  async (later) => {
    const node = await (await createWorld()).start()
    await node.create('/t/a', { records: recordsOf('a', 'b') })
    const request = { names: [{ prefix: '/t/' }] }
    const [from] = (await watched(node, { ...request, from: 'now' })).cursors
    for (const body of later) await node.append('/t/a', body)
    await node.flush()
    const { changes } = await watched(node, { ...request, from })
    expect(changes).toMatchObject(later.map(() => ({ kind: 'moved', from: 2, to: 3 })))
  },
)

test("a topic's first records are told first, though it left memory before the hub read of them", async () => {
  const node = await (await createWorld({ exclusive: false })).start({ streamIdleMs: 1000 })
  await node.create('/busy')
  await node.append('/busy', 'x')
  const watcher = await node.watch({ names: [{ prefix: '/t/' }], from: 'now' })
  await settled(watcher.next())
  // Upkeep reads that table too.
  const reads = Array.from({ length: 10 }, () => node.holdRead('moves'))
  await node.create('/t/a', { records: recordsOf('first') })
  await node.append('/busy', 'keeps the hub up to date with the slots')
  await pass(10)
  await node.flush()
  await pass(5000)
  await node.append('/t/a', 'second')
  await pass(100)
  for (const read of reads) read.release()
  await pass(1000)
  const { changes } = await settled(watcher.next())
  expect(changes).toMatchObject([{ kind: 'created' }, { kind: 'moved', from: 0, to: 2 }])
})
