import { FatalError, jsonNumber, parseJson } from '@picomq/connector-sdk'
import {
  batchOf,
  expectExactOrRejected,
  expectMirror,
  firstTimestamp,
  openConnector,
  sinkContract,
  topicId,
} from '@picomq/harness-connector-contract'
import { type Mongodb, missing, startMongodb } from '@picomq/harness-services'
import { Binary, type Db, Decimal128, MongoClient } from 'mongodb'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import definition from '../src/index.js'

describe.skipIf(missing('mongod'))('the MongoDB sink', () => {
  let server: Mongodb
  let client: MongoClient
  let database: Db
  let collectionCount = 0
  beforeAll(async () => {
    server = await startMongodb()
    client = await MongoClient.connect(`mongodb://127.0.0.1:${server.port}`, { useBigInt64: true })
    database = client.db('shop')
  })
  afterAll(async () => {
    await client.close()
    await server.stop()
  })

  const settingsFor = (collection, port = server.port) => ({
    connection_uri: `mongodb://127.0.0.1:${port}/?directConnection=true&serverSelectionTimeoutMS=3000`,
    database: 'shop',
    collection,
    auto_create_collection: true,
    payload_format: 'json',
    batch_size: 10,
    max_retries: 0,
  })
  const open = (name, settings) => openConnector(definition, { ...settingsFor(name), ...settings })
  const documents = (name) => database.collection(name).find().toArray()

  sinkContract({
    definition,
    replay: 'once',
    refused: { n: 'no number' },
    async target() {
      const name = `contract_${++collectionCount}`
      await database.createCollection(name, { validator: { 'payload.n': { $type: 'int' } } })
      return {
        port: server.port,
        settings: (port) => settingsFor(name, port),
        read: async () => (await documents(name)).map(({ payload }) => payload),
      }
    },
  })

  test('stores metadata in BSON types, and $ keys as data', async () => {
    const payload = parseJson(
      '{"$set":{"$oid":"x"},"a.b":1.50,"odd":{"_bsontype":"Long"},"fine":0.12345678901234567890}',
    )
    const sink = await open('{topic_segment[0]}')
    expect(
      await sink.write(
        batchOf([payload], {
          record: { key: Buffer.from('k'), headers: [{ name: 'h', value: Buffer.from('v') }] },
        }),
      ),
    ).toEqual([])
    expect(await documents('orders')).toEqual([
      {
        _id: `${topicId}:0:0:${firstTimestamp}`,
        pico_topic: 'orders.eu',
        pico_partition: 0,
        pico_offset: 0n,
        pico_timestamp: new Date(firstTimestamp),
        pico_headers: { h: 'v' },
        pico_key: new Binary(Buffer.from('k')),
        payload: { ...payload, 'a.b': 1.5, fine: Decimal128.fromString('0.12345678901234567890') },
      },
    ])
  })

  test('rejects what MongoDB cannot hold, and a duplicate on another index', async () => {
    await database.collection('strict').createIndex({ payload: 1 }, { unique: true })
    const deep = parseJson(`${'['.repeat(120)}${']'.repeat(120)}`)
    const batch = batchOf([1, 1, { 'a\0': 1 }, deep, 'x'.repeat(17 << 20), 2])
    const sink = await open('strict')
    for (const _attempt of ['first', 'replay']) {
      expect((await sink.write(batch)).map(({ offset }) => offset).sort()).toEqual([1n, 2n, 3n, 4n])
    }
    expect((await documents('strict')).map(({ payload }) => payload)).toEqual([1, 2])
  })

  test('a missing collection and a wrong login are fatal', async () => {
    const connection_uri = `mongodb://ann:wrong@127.0.0.1:${server.port}`
    await expect(open('absent', { auto_create_collection: false })).rejects.toThrow(FatalError)
    await expect(open('any', { connection_uri })).rejects.toThrow(FatalError)
  })

  test('stores each awkward value exactly, or rejects it', async () => {
    const read = async () =>
      (await documents('values')).map(({ payload: { n, v } }) => ({
        n,
        v: v instanceof Decimal128 ? jsonNumber(String(v)) : v,
      }))
    await expectExactOrRejected({ sink: await open('values'), columns: { v: 'any' }, read }, 200)
  })

  test('mirrors a table, and stops at a row that the collection refuses', async () => {
    await expectMirror(await open('mirror', { write_mode: 'mirror' }), () => documents('mirror'))
    await database.createCollection('picky', { validator: { id: { $ne: 'c' } } })
    const picky = await open('picky', { write_mode: 'mirror' })
    await expect(expectMirror(picky, () => documents('picky'))).rejects.toThrow(
      'the row {"id":"c"}',
    )
  })
})
