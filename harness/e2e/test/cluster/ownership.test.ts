import { connect } from '@picomq/client'
import { eventually, missing, type Postgres, startPostgres } from '@picomq/harness-services'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { type ClusterNode, startCluster, type TestCluster } from '../../src/index.js'
import { admin, bodies, create, createOn, keepProducing, moveTo, ownerOf, post } from './helpers.js'

async function collect(records) {
  const texts = []
  for await (const { body } of records) texts.push(Buffer.from(body).toString())
  return texts
}

describe.skipIf(missing('postgres'))('two nodes', () => {
  let postgres: Postgres
  let cluster: TestCluster
  let one: ClusterNode
  let two: ClusterNode
  beforeAll(async () => {
    postgres = await startPostgres()
    const args = (id) => [`--slots=${id === 1 ? 1 : 3}`, '--node-timeout-sec=60']
    cluster = await startCluster({ postgres, size: 2, wal: 'postgres', args })
    ;[one, two] = cluster.nodes
  })
  afterAll(async () => {
    await cluster?.stop()
    await postgres.stop()
  })
  const pico = (...args) => one.pico(['admin', ...args, '--admin-endpoint', one.adminUrl])

  /** A topic with a record in each of two partitions, one on each node. */
  async function spread(topic) {
    await create(one, topic, { 'Pico-Partitions': '2' })
    for (const [partition, node] of cluster.nodes.entries()) {
      await moveTo(node, topic, partition)
      expect((await post(node, `${topic}?partition=${partition}`, 'old')).status).toBe(200)
    }
  }

  test('share new topics by their slots, whichever is asked', async () => {
    const topics = Array.from({ length: 120 }, (_, index) => `/placed/${index}`)
    await Promise.all(topics.map((topic) => create(one, topic).then(() => post(one, topic, 'x'))))
    const owners = await Promise.all(topics.map((topic) => ownerOf(two, topic)))
    const onTwo = owners.filter((id) => id === 2).length
    // 90 is expected, and these bounds are five standard deviations away.
    expect(onTwo).toBeGreaterThan(66)
    expect(onTwo).toBeLessThan(114)
    expect((await admin(one, '/nodes')).nodes).toMatchObject([
      { nodeId: 1, slots: 1, local: true, placedCount: 120 - onTwo },
      { nodeId: 2, slots: 3, local: false, placedCount: onTwo },
    ])
  })

  test('pass no old or partial end off as the current one', async () => {
    await createOn(two, '/ends/far')
    await post(two, '/ends/far', 'not flushed')
    await spread('/ends/spread')
    for (const node of cluster.nodes) {
      const { items } = await (await fetch(`${node.url}/?prefix=/ends/`)).json()
      expect(items).toMatchObject([
        { name: '/ends/far', start_seq: 0, next_seq: 1 },
        { name: '/ends/spread', start_seq: null, next_seq: null },
      ])
    }
    expect(await admin(one, '/streams/ends/far')).toMatchObject({
      endOffset: null,
      flushedOffset: 0,
    })
    expect(await admin(two, '/streams/ends/far')).toMatchObject({ endOffset: 1, flushedOffset: 0 })

    process.kill(two.program.pid, 'SIGSTOP')
    const page = await fetch(`${one.url}/?prefix=/ends/far`).finally(() =>
      process.kill(two.program.pid, 'SIGCONT'),
    )
    expect((await page.json()).items).toMatchObject([{ next_seq: null }])
  })

  test('hand a stream back and forth under a producer, and store each record once', async () => {
    await createOn(one, '/moved')
    const producer = keepProducing(connect('pico', one.url).stream('/moved'))
    for (const id of [2, 1]) {
      await producer.progress()
      expect(await pico('transfer', '/moved', '--to-node', `${id}`, '--wait')).toMatchObject({
        code: 0,
      })
      expect(await ownerOf(two, '/moved')).toBe(id)
    }
    await producer.progress()
    const sent = await producer.finish()
    expect(await bodies(two, '/moved')).toEqual(sent)
    const refused = await pico('transfer', '/moved', '--to-node', '9')
    expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining('node 9')])
  })

  test('close a topic on both owners before they answer', async () => {
    await spread('/closed')
    const waiting = collect(
      connect('pico', two.url).stream('/closed').records('0', { partition: 1, live: true }),
    )
    expect((await post(one, '/closed', '', { headers: { 'Pico-Closed': 'true' } })).status).toBe(
      200,
    )
    for (const [partition, node] of cluster.nodes.entries()) {
      expect((await post(node, `/closed?partition=${partition}`, 'late')).status).toBe(409)
      expect(await bodies(node, `/closed?partition=${partition}`)).toEqual(['old'])
    }
    expect(await waiting).toEqual(['old'])
  })

  test('delete a topic on both owners, and free its name at once', async () => {
    await spread('/deleted')
    expect((await fetch(`${one.url}/deleted`, { method: 'DELETE' })).status).toBe(204)
    for (const [partition, node] of cluster.nodes.entries()) {
      expect((await post(node, `/deleted?partition=${partition}`, 'late')).status).toBe(404)
    }
    await create(two, '/deleted', { 'Pico-Partitions': '2' })
    for (const [partition, node] of cluster.nodes.entries()) {
      expect((await post(node, `/deleted?partition=${partition}`, 'new')).status).toBe(200)
      expect(await bodies(one, `/deleted?partition=${partition}`)).toEqual(['new'])
    }
  })

  test('drain the one whose slots are set to 0', async () => {
    await createOn(two, '/drained')
    await post(two, '/drained', 'before')
    expect(await pico('set-slots', '2', '--slots', '0')).toMatchObject({ code: 0 })
    await eventually(async () =>
      expect((await admin(one, '/nodes')).nodes[1]).toMatchObject({ slots: 0, placedCount: 0 }),
    )
    await connect('pico', two.url).stream('/drained').append(['after'])
    expect(await ownerOf(one, '/drained')).toBe(1)
    expect(await bodies(two, '/drained')).toEqual(['before', 'after'])
  })
})
