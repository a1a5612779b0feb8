// What writers rely on, across the protocols.
import { connect, GroupMember } from '@picomq/client'
import { expect, test } from 'vitest'
import { bodies, create, post } from '../cluster/helpers.js'
import { confluent } from './clients/programs.js'
import { batchOf, useNode, whenLoaded } from './setup.js'

const used = useNode({ args: ['--schema-registry=file://./schemas'] })

test('a crowd of producers lets no retry and no fenced writer in, before or after a crash', async () => {
  const { node } = used
  await create(node, '/crowded')
  const stream = connect('pico', node.url, { http2: true }).stream('/crowded')
  const send = async (id, epoch) => {
    const headers = { 'Pico-Producer-Id': id, 'Pico-Producer-Epoch': epoch, 'Pico-Producer-Seq': 0 }
    return (await post(node, '/crowded', id, { headers })).status
  }
  const produce = () =>
    used.raw.produce('crowded', batchOf('kafka', { producer: { id: 7, epoch: 0, sequence: 0 } }))
  await send('first', 1)
  await produce()
  await Promise.all(
    Array.from({ length: 1500 }, (_, at) =>
      stream.appendAs('x', { id: `call-${at}`, epoch: 0, seq: 0 }),
    ),
  )

  for (const crash of [false, true]) {
    if (crash) {
      await node.kill()
      await node.restart()
      used.raw = await used.connect()
    }
    expect([await send('first', 1), await send('first', 0)]).toEqual([200, 403])
    expect(await produce()).toMatchObject({ errorCode: 0, baseOffset: 1 })
    expect(
      (await fetch(`${node.url}/crowded`, { method: 'HEAD' })).headers.get('pico-next-seq'),
    ).toBe('1502')
  }
})

test.skipIf(confluent.missing)('an idempotent librdkafka producer outlives its topic', async () => {
  const given = { address: used.node.kafkaAddress, topic: 'reborn' }
  const { code, stderr } = await confluent.run('recreate', given)
  expect(code, stderr).toBe(0)
  expect(await bodies(used.node, '/reborn')).toEqual(['second life'])
})

test('only its members commit to a group that has members', async () => {
  const { node } = used
  await create(node, '/shared')
  const member = await GroupMember.join(connect('pico', node.url), 'busy', ['/shared'])
  const overHttp = async () => {
    const init = { method: 'PUT', headers: { 'Content-Type': 'application/json' } }
    const body = JSON.stringify({ offsets: { '/shared': { position: 9 } } })
    return (await fetch(`${node.url}/_groups/busy/offsets`, { ...init, body })).status
  }
  const overKafka = async () => {
    const topics = [
      {
        name: 'shared',
        partitions: [{ partitionIndex: 0, committedOffset: 9, committedMetadata: '' }],
      },
    ]
    const request = {
      groupId: 'busy',
      generationIdOrMemberEpoch: -1,
      generationId: -1,
      memberId: '',
      topics,
    }
    return (await whenLoaded(() => used.raw.send('OffsetCommit', request))).topics[0].partitions[0]
      .errorCode
  }
  expect([await overHttp(), await overKafka()]).toEqual([409, 25])
  await member.leave()
  expect([await overHttp(), await overKafka()]).toEqual([204, 0])
})

test("a fork has its source's retention and validation, unless it is given its own", async () => {
  const { node } = used
  const json = { 'Content-Type': 'application/json' }
  await fetch(`${node.url}/_schemas/count.json`, { method: 'PUT', body: '{"type":"number"}' })
  const rules = {
    'Pico-Schema': 'count',
    'Pico-Schema-Validate': 'true',
    'Pico-Retention-Ms': '3600000',
    'Pico-Retention-Bytes': '5000',
  }
  await create(node, '/source', { ...json, ...rules })
  const fork = async (name, more = {}) =>
    (
      await fetch(`${node.url}/_ds${name}`, {
        method: 'PUT',
        headers: { 'Stream-Forked-From': '/source', ...more },
      })
    ).status
  const settings = async (name) => (await fetch(`${node.url}/_streams${name}`)).json()
  const inherited = {
    schema: 'count',
    schemaValidate: true,
    retentionMs: 3_600_000,
    retentionBytes: 5000,
  }

  expect([await fork('/plain'), await fork('/own', { 'Stream-Retention-Ms': '7200000' })]).toEqual([
    201, 201,
  ])
  expect(await settings('/plain')).toMatchObject(inherited)
  expect(await settings('/own')).toMatchObject({ ...inherited, retentionMs: 7_200_000 })
  expect((await post(node, '/plain', '"text"', { headers: json })).status).toBe(400)

  await fetch(`${node.url}/_streams/source`, {
    method: 'PATCH',
    headers: json,
    body: '{"retentionMs":null}',
  })
  expect(await fork('/plain')).toBe(200)
})
