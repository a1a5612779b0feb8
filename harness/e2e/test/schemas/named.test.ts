import { readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { type Connection, connect } from '@picomq/client'
import { CompressionTypes, Kafka, logLevel, Partitioners } from 'kafkajs'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { startNode, type TestNode } from '../../src/index.js'

let node: TestNode
let pico: Connection

beforeAll(async () => {
  node = await startNode({ args: ['--schema-registry', 'file://./schemas'] })
  pico = connect('pico', node.url)
  await pico.putSchema('shop/order.json', order)
})

afterAll(async () => {
  pico?.close()
  await node?.kill()
})

const order = JSON.stringify({ type: 'object', required: ['id'] })
const checked = (schema) => ({ schema, schemaValidate: true })

test('one bad record refuses its whole append, on every protocol', async () => {
  const topic = pico.stream('/orders')
  await topic.create({ contentType: 'application/json', ...checked('shop/order') })
  const [good, bad] = ['{"id":1}', '{}']

  await topic.append(good)
  await expect(topic.append([good, bad])).rejects.toMatchObject({
    status: 400,
    code: 'schema_violation',
    message: `/orders: record 1 does not match the schema "shop/order": in its value, it must have required property 'id'`,
  })

  const headers = { 'content-type': 'application/json' }
  const post = (body) => fetch(`${node.url}/_ds/orders`, { method: 'POST', headers, body })
  expect([(await post(`[${good}]`)).status, (await post(`[${good},${bad}]`)).status]).toEqual([
    204, 400,
  ])

  const kafka = new Kafka({ brokers: [node.kafkaAddress], logLevel: logLevel.NOTHING })
  const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner })
  await producer.connect()
  const send = (...values) =>
    producer.send({
      topic: 'orders',
      compression: CompressionTypes.GZIP,
      messages: values.map((value) => ({ value })),
    })
  await send(good, null)
  await expect(send(good, bad)).rejects.toMatchObject({ type: 'INVALID_RECORD' })
  await producer.disconnect()

  expect(await topic.head()).toMatchObject({ next: '4', schema: 'shop/order' })
  await pico.updateConfig('/orders', { schema: null })
  await topic.append(bad)
})

test('a create is refused for an unknown schema, or for its first record', async () => {
  const topic = pico.stream('/refused')
  await expect(topic.create({ schema: 'none' })).rejects.toThrow(/store it first/)
  await expect(topic.create({ schema: 'subject:none' })).rejects.toThrow(/register a version/)
  await expect(topic.create({ ...checked('shop/order'), body: '{}' })).rejects.toMatchObject({
    kind: 'schema_violation',
  })
  await expect(topic.head()).rejects.toMatchObject({ kind: 'not_found' })
})

test('pico schema stores, replaces and removes one, and its topic follows', async () => {
  const proto = '\uFEFFsyntax = "proto3";\r\nmessage Ping { string id = 1; }\r\n'
  const file = join(node.folder, 'ping.PROTO')
  writeFileSync(file, proto)
  expect((await node.pico(['schema', 'put', 'ping', '--file', file])).code).toBe(0)
  expect((await node.pico(['schema', 'get', 'ping'])).stdout).toBe(proto)
  const topic = pico.stream('/pings')
  await topic.create(checked('ping'))
  await topic.append(Uint8Array.of(10, 1, 65))

  await pico.putSchema('ping', Buffer.from('\uFEFF"boolean"', 'utf16le'), {
    contentType: 'application/avro',
  })
  expect(readdirSync(join(node.folder, 'schemas')).filter((it) => /^ping/.test(it))).toEqual([
    'ping.avsc',
  ])
  await topic.append(Uint8Array.of(1))
  await expect(topic.append(Uint8Array.of(10, 1, 65))).rejects.toMatchObject({ status: 400 })

  expect((await node.pico(['schema', 'rm', 'ping'])).code).toBe(0)
  await expect(topic.append(Uint8Array.of(1))).rejects.toThrow(/"ping" is gone/)
  await expect(pico.deleteSchema('ping')).rejects.toMatchObject({ kind: 'not_found' })
})

test('a Windows-1252 file is refused, but one that is stored already still loads', async () => {
  const bytes = Buffer.from('{"title": "Zürich", "type": "string"}', 'latin1')
  const file = join(node.folder, 'schemas', 'city.json')
  writeFileSync(file, bytes)
  expect(await node.pico(['schema', 'put', 'town', '--file', file])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('"town" is not UTF-8 text: save it as UTF-8'),
  })
  await pico.stream('/cities').create(checked('city'))
  await pico.stream('/cities').append('"Zürich"')
  await expect(pico.stream('/cities').append('1')).rejects.toThrow(/must be string/)
})

test('a file that was put in the bucket by hand counts, if it compiles', async () => {
  writeFileSync(join(node.folder, 'schemas', 'hand.json'), order)
  writeFileSync(join(node.folder, 'schemas', 'broken.avsc'), '{')
  expect((await pico.getSchema('hand')).contentType).toBe('application/schema+json')
  await pico.stream('/hand').create(checked('hand'))
  await expect(pico.stream('/broken').create(checked('broken'))).rejects.toThrow(/not JSON/)
})

test.each([
  ['bad.json', '{"type": 1}', 400, /not valid JSON: schema is invalid/],
  ['bad.proto', 'message {', 400, /not valid PROTOBUF/],
  ['bad', '{}', 400, /format is unknown/],
  ['a%2F..%2F..%2Fb.json', '{}', 400, /starts with a dot/],
  [`${'0'.repeat(32)}/cluster.json`, '{}', 400, /reserved/],
  ['big.json', ' '.repeat(2 ** 20 + 1), 413, /over 1048576 bytes/],
])('PUT %s is refused', async (name, body, status, error) => {
  const response = await fetch(`${node.url}/_schemas/${name}`, { method: 'PUT', body })
  expect([response.status, await response.json()]).toEqual([
    status,
    { error: expect.stringMatching(error) },
  ])
})

test('a check that never ends holds up neither the node nor other schemas', async () => {
  await pico.putSchema('slow.json', '{"pattern": "^(a+)+$"}')
  await pico.stream('/slow').create(checked('slow'))
  await pico.stream('/quick').create(checked('shop/order'))
  // Both processes start now, so that neither has to within the deadline.
  await Promise.all([pico.stream('/slow').append('"a"'), pico.stream('/quick').append('{"id":1}')])
  let refusal: unknown
  const stuck = pico
    .stream('/slow')
    .append(`"${'a'.repeat(80)}!"`)
    .catch((error) => {
      refusal = error
    })
  let served = 0
  for (; !refusal && served < 5; served++) await pico.stream('/quick').append('{"id":1}')
  await stuck
  expect(served).toBe(5)
  expect(refusal).toMatchObject({
    kind: 'schema_violation',
    message: expect.stringMatching(/5000 ms/),
  })
  await pico.stream('/slow').append('"a"')
})

test('the retry of a stored record is a repeat, though the schema would now refuse it', async () => {
  await pico.stream('/retried').create({ contentType: 'application/json' })
  const produce = async (seq) => {
    const headers = { 'pico-producer-id': 'a', 'pico-producer-epoch': 0, 'pico-producer-seq': seq }
    return (await fetch(`${node.url}/retried`, { method: 'POST', headers, body: '{}' })).status
  }
  expect(await produce(0)).toBe(200)
  await pico.updateConfig('/retried', checked('shop/order'))
  expect([await produce(0), await produce(1)]).toEqual([200, 400])
  expect((await pico.stream('/retried').read()).records).toHaveLength(1)
})

const reading = {
  json: [
    JSON.stringify({ type: 'object', properties: { value: { type: 'number' } } }),
    '{"ts":1,"value":21.5}',
    '7',
  ],
  avsc: [
    JSON.stringify({
      type: 'record',
      name: 'R',
      fields: [
        { name: 'ts', type: 'int' },
        { name: 'value', type: 'int' },
      ],
    }),
    Uint8Array.of(2, 14),
    Uint8Array.of(14),
  ],
  proto: [
    'syntax = "proto3"; message R { string ts = 1; } message Value { int32 n = 1; }',
    Uint8Array.of(10, 1, 65),
    Uint8Array.of(8, 7),
  ],
}

test.each(Object.entries(reading))(
  'a %s schema with a part named value describes the body, unless it is bound as an envelope',
  async (format, [schema, whole, part]) => {
    await pico.putSchema(`in-${format}.${format}`, schema)
    const topic = pico.stream(`/readings/${format}`)
    const takes = () =>
      Promise.all(
        [whole, part].map((body) =>
          topic.append(body).then(
            () => true,
            ({ kind }) => kind,
          ),
        ),
      )
    await topic.create(checked(`in-${format}`))
    expect(await takes()).toEqual([true, 'schema_violation'])
    await pico.updateConfig(`/readings/${format}`, { schema: `envelope:in-${format}` })
    expect(await takes()).toEqual(['schema_violation', true])
  },
)

test("a bound schema's name comes back as it was given", async () => {
  await pico.putSchema('given.json', '{"type": "number"}')
  const topic = pico.stream('/given')
  const settings = { contentType: 'application/json', schemaValidate: true }
  expect((await topic.create({ ...settings, schema: 'given.json' })).schema).toBe('given.json')
  expect((await topic.create({ ...settings, schema: 'given' })).created).toBe(false)
  await expect(topic.append('"text"')).rejects.toMatchObject({ kind: 'schema_violation' })
  await topic.append('1')
})

test('without --schema-registry the routes refuse, and so does a topic that cannot check', async () => {
  await node.restart({ args: [] })
  await expect(pico.getSchema('shop/order')).rejects.toThrow(/--schema-registry/)
  await expect(pico.stream('/quick').append('{}')).rejects.toThrow(/--schema-registry/)
  await expect(pico.stream('/new').create(checked('shop/order'))).rejects.toThrow(
    /--schema-registry/,
  )
  await pico.updateConfig('/quick', { schemaValidate: false })
  expect(await pico.stream('/quick').append('{}')).toMatchObject({ start: '6' })
})
