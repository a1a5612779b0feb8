import { describe, expect, test } from 'vitest'
import { batchOf, errorCodes, readJson, useNode, whenLoaded } from './setup.js'

const used = useNode()
const config = (name, value) => ({ configs: [{ name, value }] })

async function configsOf(resourceName) {
  const resources = [{ resourceType: 2, resourceName, configurationKeys: null }]
  const [{ configs }] = (await used.raw.send('DescribeConfigs', { resources })).results
  return Object.fromEntries(configs.map(({ name, value }) => [name, value]))
}

async function alter(api, resourceName, change, validateOnly = false) {
  const resources = [{ resourceType: 2, resourceName, ...change }]
  return (await used.raw.send(api, { resources, validateOnly })).responses[0].errorCode
}

describe('topics', () => {
  test.each([
    ['INVALID_TOPIC_EXCEPTION', { name: '..' }],
    ['INVALID_TOPIC_EXCEPTION', { name: 'a/b' }],
    ['INVALID_TOPIC_EXCEPTION', { name: 'a'.repeat(250) }],
    ['INVALID_PARTITIONS', { numPartitions: 0 }],
    ['POLICY_VIOLATION', { numPartitions: 10_001 }],
    ['INVALID_REPLICATION_FACTOR', { replicationFactor: 0 }],
    ['INVALID_REPLICA_ASSIGNMENT', { assignments: [{ partitionIndex: 0, brokerIds: [9] }] }],
    ['INVALID_REPLICA_ASSIGNMENT', { assignments: [{ partitionIndex: 1, brokerIds: [1] }] }],
    ['INVALID_CONFIG', config('retention.ms', '7d')],
    ['INVALID_CONFIG', config('cleanup.policy', 'shred')],
    ['INVALID_CONFIG', config('compression.type', 'foo')],
    ['INVALID_CONFIG', config('retention.millis', '1')],
    ['INVALID_CONFIG', config('pico.schema', 'subject:none')],
    ['INVALID_CONFIG', config('pico.schema.validate', 'true')],
  ])('a create is refused with %s', async (name, change) => {
    const topics = [{ name: 'refused', numPartitions: -1, replicationFactor: -1, ...change }]
    const tried = await used.raw.send('CreateTopics', { topics, validateOnly: true })
    expect(tried.topics[0].errorCode).toBe(errorCodes[name])
    expect(await used.raw.create('refused', change)).toMatchObject({
      errorCode: errorCodes[name],
      errorMessage: expect.stringMatching(/\w/),
    })
    expect((await used.raw.describe('refused')).errorCode).toBe(
      errorCodes.UNKNOWN_TOPIC_OR_PARTITION,
    )
  })

  test('a topic is created once, grows, and is the same over HTTP', async () => {
    const topics = [
      { name: 'orders.eu', numPartitions: 2, replicationFactor: 3, ...config('segment.ms', '1') },
    ]
    const create = async (validateOnly) =>
      (await used.raw.send('CreateTopics', { topics, validateOnly })).topics[0].errorCode
    const exists = errorCodes.TOPIC_ALREADY_EXISTS
    expect(await Promise.all([true, false, false, true].map(create))).toEqual([
      0,
      0,
      exists,
      exists,
    ])

    const grow = async (count, validateOnly = false) => {
      const request = { topics: [{ name: 'orders.eu', count, assignments: null }], validateOnly }
      return (await used.raw.send('CreatePartitions', request)).results[0].errorCode
    }
    expect(await Promise.all([grow(9, true), grow(2), grow(20_000), grow(3)])).toEqual([
      0, 37, 44, 0,
    ])
    expect((await readJson(used.node, '/_streams/orders/eu')).partitions).toBe(3)
  })

  test.each(['_connect-offsets', '__debezium-heartbeat.shop', '_groups.a', 'a..b', '.a.'])(
    '%s is a topic like any other',
    async (name) => {
      expect((await used.raw.create(name)).errorCode).toBe(0)
      await used.raw.produce(name, batchOf('x'))
      expect(await readJson(used.node, `/~${name}?seq=0`)).toMatchObject([{ body: 'x' }])
      const { topics } = await used.raw.send('Metadata', { topics: null })
      expect(topics.map((topic) => topic.name)).toContain(name)
    },
  )

  test('consoles are told of sizes, producers, ACLs and reassignments', async () => {
    await used.raw.create('inspected')
    const producer = { id: 7, epoch: 2, sequence: 0 }
    await used.raw.produce('inspected', batchOf(['a', 'b'], { producer }))
    const topics = [{ name: 'inspected', partitionIndexes: [0, 1] }]
    expect(
      (await used.raw.send('DescribeProducers', { topics })).topics[0].partitions,
    ).toMatchObject([
      { activeProducers: [{ producerId: 7, producerEpoch: 2, lastSequence: 1 }] },
      { errorCode: errorCodes.UNKNOWN_TOPIC_OR_PARTITION },
    ])
    await used.node.restart()
    used.raw = await used.connect()
    const [folder] = (await used.raw.send('DescribeLogDirs', { topics })).results
    expect(folder.topics[0].partitions.map(({ partitionSize }) => partitionSize > 70)).toEqual([
      true,
    ])
    expect((await used.raw.send('DescribeAcls')).errorCode).toBe(errorCodes.SECURITY_DISABLED)
    expect(await used.raw.send('ListPartitionReassignments')).toMatchObject({
      errorCode: 0,
      topics: [],
    })
  })

  test('Metadata creates a topic if it may, and lists all in each version', async () => {
    expect((await used.raw.describe('auto')).errorCode).toBe(errorCodes.UNKNOWN_TOPIC_OR_PARTITION)
    const { topics } = await used.raw.send(
      'Metadata',
      { topics: [{ name: 'auto' }, { name: 'auto' }] },
      3,
    )
    expect(topics).toMatchObject([{ errorCode: 0, partitions: [{ leaderId: 1, isrNodes: [1] }] }])
    const names = async (wanted, version) =>
      (await used.raw.send('Metadata', { topics: wanted }, version)).topics.map(({ name }) => name)
    expect(await names([], 0)).toContain('auto')
    expect(await names(null, 1)).toContain('auto')
    expect(await names([], 1)).toEqual([])
  })
})

describe('configs', () => {
  test('an alter resets what it does not name, and an incremental one does not', async () => {
    await used.raw.create('tuned', config('retention.bytes', ' 4096\r\n'))
    expect(await alter('IncrementalAlterConfigs', 'tuned', config('retention.ms', '5000'))).toBe(0)
    expect(await alter('AlterConfigs', 'tuned', config('retention.ms', '1'), true)).toBe(0)
    expect(await alter('AlterConfigs', 'tuned', config('segment.ms', '0'))).toBe(
      errorCodes.INVALID_CONFIG,
    )
    expect(await configsOf('tuned')).toMatchObject({
      'retention.ms': '5000',
      'retention.bytes': '4096',
    })
    expect(await alter('AlterConfigs', 'tuned', config('retention.ms', '6000'))).toBe(0)
    expect(await readJson(used.node, '/_streams/tuned')).toMatchObject({
      retentionMs: 6000,
      retentionBytes: null,
    })
    await alter('IncrementalAlterConfigs', 'tuned', config('retention.ms', '9223372036854775807'))
    expect((await configsOf('tuned'))['retention.ms']).toBe('9223372036854775807')
    expect((await readJson(used.node, '/_streams/tuned')).retentionMs).toBeNull()
  })

  test('a compacted topic says so, and keeps every record until it may also delete', async () => {
    const configs = [
      ...config('cleanup.policy', 'Compact').configs,
      { name: 'retention.ms', value: '5' },
    ]
    await used.raw.create('connect-offsets', { configs })
    expect(await configsOf('connect-offsets')).toMatchObject({
      'cleanup.policy': 'compact',
      'retention.ms': '5',
    })
    expect((await readJson(used.node, '/_streams/connect-offsets')).retentionMs).toBeNull()
    await alter('IncrementalAlterConfigs', 'connect-offsets', {
      configs: [{ name: 'cleanup.policy', value: 'delete', configOperation: 2 }],
    })
    expect(await configsOf('connect-offsets')).toMatchObject({
      'cleanup.policy': 'compact,delete',
      'retention.ms': '5',
    })
    expect((await readJson(used.node, '/_streams/connect-offsets')).retentionMs).toBe(5)
  })

  test('those with no meaning here are kept, and HTTP can still repeat the create', async () => {
    await used.raw.create('kept', config('segment.ms', '5'))
    const other = await used.connect()
    const resources = [{ resourceType: 2, resourceName: 'kept', ...config('flush.ms', '6') }]
    await Promise.all([
      alter('IncrementalAlterConfigs', 'kept', config('min.insync.replicas', '2')),
      other.send('IncrementalAlterConfigs', { resources }),
    ])
    other.close()
    expect(await configsOf('kept')).toMatchObject({
      'segment.ms': '5',
      'flush.ms': '6',
      'min.insync.replicas': '2',
    })
    expect((await fetch(`${used.node.url}/kept`, { method: 'PUT' })).status).toBe(200)
    expect(await alter('AlterConfigs', 'kept', config('pico.schema', 'subject:none'), true)).toBe(
      errorCodes.INVALID_CONFIG,
    )
  })

  test('max.message.bytes holds on both protocols', async () => {
    await used.raw.create('small', config('max.message.bytes', '1000'))
    const sizes = async (send) => [await send('x'.repeat(900)), await send('x'.repeat(1001))]
    const produce = async (body) => (await used.raw.produce('small', batchOf(body))).errorCode
    const post = async (body) =>
      (await fetch(`${used.node.url}/small`, { method: 'POST', body: Buffer.from(body) })).status
    expect(await sizes(produce)).toEqual([0, errorCodes.MESSAGE_TOO_LARGE])
    expect(await sizes(post)).toEqual([200, 413])
  })

  test("a record's time can be held to the server's, or replaced by it", async () => {
    await used.raw.create('timed', config('message.timestamp.before.max.ms', '3600000'))
    const produce = () =>
      used.raw.produce('timed', batchOf('x', { codec: 'gzip', timestampMs: 1000 }))
    expect((await produce()).errorCode).toBe(errorCodes.INVALID_TIMESTAMP)
    await alter(
      'IncrementalAlterConfigs',
      'timed',
      config('message.timestamp.type', 'LogAppendTime'),
    )
    const before = Date.now()
    const { logAppendTimeMs: timestamp } = await produce()
    expect(timestamp).toBeGreaterThanOrEqual(before)
    expect(await readJson(used.node, '/timed?seq=0')).toMatchObject([{ timestamp }])
    expect(await used.raw.offset('timed', before)).toMatchObject({ offset: 0, timestamp })
  })

  test('one request describes at most 10,000', async () => {
    const resources = Array(10_001).fill({
      resourceType: 2,
      resourceName: 'kept',
      configurationKeys: ['flush.ms'],
    })
    const { results } = await used.raw.send('DescribeConfigs', { resources })
    expect(results.slice(-2).map(({ errorCode }) => errorCode)).toEqual([
      0,
      errorCodes.POLICY_VIOLATION,
    ])
  })

  test('a broker shows its own, and none can be altered', async () => {
    const resources = [{ resourceType: 4, resourceName: '1', ...config('num.partitions', '2') }]
    const [{ configs }] = (await used.raw.send('DescribeConfigs', { resources })).results
    expect(configs.find(({ name }) => name === 'min.insync.replicas')).toMatchObject({
      value: '1',
      readOnly: true,
    })
    const { responses } = await used.raw.send('AlterConfigs', { resources })
    expect(responses[0].errorCode).toBe(errorCodes.INVALID_REQUEST)
  })
})

describe('groups', () => {
  test('a negative offset, as KafkaJS commits in a reset, is no position over HTTP', async () => {
    await used.raw.create('reset', { numPartitions: 2 })
    const partitions = [-2, 0].map((committedOffset, partitionIndex) => ({
      partitionIndex,
      committedOffset,
    }))
    const request = {
      groupId: 'reset',
      topics: [{ name: 'reset', partitions, partitionIndexes: [0, 1] }],
    }
    await whenLoaded(() => used.raw.send('OffsetCommit', request))
    expect((await used.raw.send('OffsetFetch', request, 7)).topics).toMatchObject([{ partitions }])
    expect((await readJson(used.node, '/_groups/reset/offsets')).offsets).toEqual({
      '/reset?partition=1': { position: 0, metadata: '' },
    })
    expect((await readJson(used.node, '/_groups/reset/offsets?stream=/reset')).offsets).toEqual({})
    await used.raw.send('DeleteGroups', { groupsNames: ['reset'] })
  })

  test('a member joins, commits, and leaves a group that can then be deleted', async () => {
    const { raw } = used
    await raw.create('read', { numPartitions: 2 })
    const groupId = 'by-hand'
    const subscription = Buffer.from('000000000001000472656164ffffffff', 'hex')
    const join = (memberId) =>
      raw.send('JoinGroup', {
        groupId,
        memberId,
        sessionTimeoutMs: 120_000,
        protocolType: 'consumer',
        protocols: [{ name: 'range', metadata: subscription }],
      })
    const { errorCode, memberId } = await whenLoaded(() => join(''))
    expect(errorCode).toBe(errorCodes.MEMBER_ID_REQUIRED)
    const { generationId, ...joined } = await join(memberId)
    expect(joined).toMatchObject({
      leader: memberId,
      protocolName: 'range',
      members: [{ metadata: subscription }],
    })
    const member = { groupId, memberId, generationId, generationIdOrMemberEpoch: generationId }
    const assignment = Buffer.from('opaque')
    expect(
      await raw.send('SyncGroup', { ...member, assignments: [{ memberId, assignment }] }),
    ).toMatchObject({ assignment })
    expect((await raw.send('Heartbeat', { ...member, generationId: 99 })).errorCode).toBe(
      errorCodes.ILLEGAL_GENERATION,
    )

    const partitions = [{ partitionIndex: 1, committedOffset: 5, committedMetadata: 'note' }]
    const topics = ['a b', 'read', 'missing'].map((name) => ({ name, partitions }))
    const codesOf = (response) => response.topics.map((topic) => topic.partitions[0].errorCode)
    expect(codesOf(await raw.send('OffsetCommit', { ...member, topics }))).toEqual([3, 0, 3])
    const fetched = await raw.send(
      'OffsetFetch',
      { groupId, topics: [{ name: 'read', partitionIndexes: [0, 1] }] },
      1,
    )
    expect(fetched.topics[0].partitions).toMatchObject([
      { errorCode: 0, committedOffset: -1 },
      { errorCode: 0, committedOffset: 5, metadata: 'note' },
    ])

    const listed = async (filter) => (await raw.send('ListGroups', filter)).groups.length
    const filters = [
      { statesFilter: ['stable'] },
      { statesFilter: ['Empty'] },
      { typesFilter: ['consumer'] },
    ]
    expect(await Promise.all(filters.map(listed))).toEqual([1, 0, 0])
    const remove = async () =>
      (await raw.send('DeleteGroups', { groupsNames: [groupId] })).results[0].errorCode
    expect(await remove()).toBe(errorCodes.NON_EMPTY_GROUP)
    expect(codesOf(await raw.send('OffsetDelete', { groupId, topics }))[1]).toBe(
      errorCodes.GROUP_SUBSCRIBED_TO_TOPIC,
    )
    const left = await raw.send('LeaveGroup', {
      groupId,
      members: [{ memberId: 'other' }, { memberId }],
    })
    expect(left.members.map((one) => one.errorCode)).toEqual([errorCodes.UNKNOWN_MEMBER_ID, 0])
    expect([await remove(), await remove()]).toEqual([0, errorCodes.GROUP_ID_NOT_FOUND])
  })
})
