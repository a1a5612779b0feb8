import { eventually, missing, startPostgres } from '@picomq/harness-services'
import { beforeAll, describe, expect, test } from 'vitest'
import { startCluster } from '../../src/index.js'
import { baseOffsetsOf, batchOf, errorCodes, RawClient, whenLoaded } from './setup.js'

describe.skipIf(missing('postgres'))('two nodes', () => {
  const nodes = []
  const brokers = []
  beforeAll(async () => {
    const postgres = await startPostgres()
    const args = ['--heartbeat-interval-sec=0.25', '--node-timeout-sec=6']
    const cluster = await startCluster({ postgres, size: 2, args, relays: true })
    nodes.push(...cluster.nodes)
    for (const node of nodes) brokers.push(await RawClient.connect(node.kafkaAddress))
    for (const broker of brokers) {
      await eventually(async () => (await broker.send('DescribeCluster')).brokers.length === 2)
    }
    return () => cluster.stop().then(() => postgres.stop())
  })

  const leadersOf = async (broker, name) =>
    (await broker.describe(name)).partitions.map(({ leaderId }) => leaderId)
  const on = (...ids) => ids.map((id, partitionIndex) => ({ partitionIndex, brokerIds: [id] }))

  test('partitions go where they are assigned, and only their leader serves them', async () => {
    await brokers[0].create('placed', { assignments: on(2, 2, 1, 2, 1, 1) })
    await brokers[1].send('CreatePartitions', {
      topics: [{ name: 'placed', count: 9, assignments: on(1, 2, 1) }],
    })
    for (const broker of brokers) {
      await eventually(async () =>
        expect(await leadersOf(broker, 'placed')).toEqual([2, 2, 1, 2, 1, 1, 1, 2, 1]),
      )
    }
    expect((await brokers[0].produce('placed', batchOf('x'))).errorCode).toBe(
      errorCodes.NOT_LEADER_OR_FOLLOWER,
    )
    expect((await brokers[0].fetch('placed', 0)).errorCode).toBe(errorCodes.NOT_LEADER_OR_FOLLOWER)
    expect(await brokers[1].produce('placed', batchOf('x'))).toMatchObject({
      errorCode: 0,
      baseOffset: 0,
    })
  })

  test('the leader follows a transfer, which ends the waits at the old one', async () => {
    await brokers[0].create('moving', { assignments: on(1) })
    await brokers[0].produce('moving', batchOf('before'))
    const [before] = (await brokers[0].describe('moving')).partitions
    const waiting = brokers[0].fetch('moving', 1, { maxWaitMs: 600_000, minBytes: 1 })
    await fetch(`${nodes[0].adminUrl}/admin/transfer`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ stream: '/moving', toNode: 2 }),
    })
    expect((await waiting).errorCode).toBe(errorCodes.NOT_LEADER_OR_FOLLOWER)

    await eventually(async () => {
      const [{ leaderId, leaderEpoch }] = (await brokers[0].describe('moving')).partitions
      expect([leaderId, leaderEpoch > before.leaderEpoch]).toEqual([2, true])
      expect(
        baseOffsetsOf(await brokers[1].fetch('moving', 0, { currentLeaderEpoch: leaderEpoch })),
      ).toEqual([0])
    })
  })

  test('a producer starts, and writes to an open stream, while the database is away', async () => {
    await brokers[1].create('open', { assignments: on(2) })
    await brokers[1].produce('open', batchOf('before'))
    nodes[1].postgresRelay.cut()
    try {
      expect(await leadersOf(brokers[1], 'open')).toEqual([2])
      const { producerId: id } = await brokers[1].send('InitProducerId', { transactionalId: null })
      const batch = batchOf('during', { producer: { id, sequence: 0 } })
      expect(await brokers[1].produce('open', batch)).toMatchObject({ errorCode: 0, baseOffset: 1 })
    } finally {
      nodes[1].postgresRelay.restore()
    }
  })

  test('a node that is stopping names the other brokers, and its groups move with their members', async () => {
    const protocols = [{ name: 'range', metadata: Buffer.alloc(0) }]
    const join = { groupId: 'kept', protocolType: 'consumer', sessionTimeoutMs: 60_000, protocols }
    const joined = await whenLoaded(() => brokers[0].send('JoinGroup', join, 3))
    const member = { ...joined, groupId: 'kept' }
    await brokers[0].send('SyncGroup', member)

    const stopped = nodes[0].stop()
    await brokers[0].closed
    const late = await RawClient.connect(nodes[0].kafkaAddress)
    expect((await late.send('Metadata', { topics: [] })).brokers).toMatchObject([{ nodeId: 2 }])
    await stopped
    await eventually(async () => (await brokers[1].send('Heartbeat', member)).errorCode === 0)

    await nodes[0].restart()
    brokers[0] = await RawClient.connect(nodes[0].kafkaAddress)
  })

  test('after kill -9 the other node gives retriable errors, and then all that was acknowledged', async () => {
    const [doomed, survivor] = brokers
    await doomed.create('failing', { assignments: on(1) })
    const { producerId: id } = await doomed.send('InitProducerId', { transactionalId: null })
    const batch = batchOf(['a', 'b'], { producer: { id, sequence: 0 } })
    await doomed.produce('failing', batch)
    const topics = [
      { name: 'failing', partitions: [{ committedOffset: 2 }], partitionIndexes: [0] },
    ]
    const request = { groupId: 'g', topics }
    await doomed.send('FindCoordinator', { key: 'g' }, 3)
    await whenLoaded(() => doomed.send('OffsetCommit', request))
    expect((await survivor.send('OffsetFetch', request, 7)).errorCode).toBe(
      errorCodes.NOT_COORDINATOR,
    )
    await nodes[0].kill()

    const firstAnswer = async (ask, retriable) => {
      const answers = []
      await eventually(
        async () => !retriable.includes(answers[answers.push(await ask()) - 1].errorCode),
      )
      return answers.at(-1)
    }
    expect(await firstAnswer(() => survivor.fetch('failing', 0), [6])).toMatchObject({
      errorCode: 0,
      highWatermark: 2,
    })
    expect(await survivor.produce('failing', batch)).toMatchObject({ errorCode: 0, baseOffset: 0 })
    expect((await survivor.offset('failing', -1)).offset).toBe(2)
    const commits = await firstAnswer(() => survivor.send('OffsetFetch', request, 7), [14, 15, 16])
    expect(commits.topics[0].partitions).toMatchObject([{ committedOffset: 2 }])
    expect((await survivor.send('InitProducerId', { transactionalId: null })).producerId).not.toBe(
      id,
    )
  })
})
