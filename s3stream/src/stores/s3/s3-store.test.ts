import { randomUUID } from 'node:crypto'
import {
  freePort,
  type Minio,
  missing,
  type S3Relay,
  startMinio,
  startS3Relay,
} from '@picomq/harness-services'
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { honoursConditions } from '../honours-conditions.js'
import { parseStoreUri } from '../store-uri.js'
import { defaultPatience } from './attempts.js'
import { S3Store } from './s3-store.js'

const some = [Buffer.from('some bytes')]

describe.skipIf(missing('minio'))('S3Store', () => {
  let minio: Minio
  let relay: S3Relay
  beforeAll(async () => {
    minio = await startMinio()
    await minio.createBucket('faults')
    relay = await startS3Relay(minio.endpoint)
  })
  beforeEach(() => failNext())
  afterAll(() => Promise.all([relay.stop(), minio.stop()]))

  function failNext(...faults) {
    relay.reset()
    relay.fault = () => faults.shift()
  }

  async function open({
    path = `faults/${randomUUID()}`,
    endpoint = relay.endpoint,
    patience = defaultPatience,
  } = {}) {
    const store = await S3Store.open(parseStoreUri(minio.uri(path, endpoint)), patience)
    onTestFinished(() => store.close())
    return store
  }

  test('a missing bucket never looks like a missing object', async () => {
    const store = await open({ path: 'absent' })
    for (const call of [
      () => store.get('a'),
      () => store.list(''),
      () => store.create('a', some),
      () => store.delete(['a']),
      () => store.delete(['a', 'b']),
    ]) {
      await expect(call()).rejects.toThrow(/in s3:\/\/absent at .*: the bucket does not exist/)
    }
  })

  test.each(['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY'])('a wrong %s is named', async (name) => {
    vi.stubEnv(name, 'mistaken')
    onTestFinished(() => void vi.unstubAllEnvs())
    await expect((await open()).get('a')).rejects.toThrow(name)
    expect(relay.count()).toBe(1)
  })

  test('an endpoint where nothing listens is named', async () => {
    const store = await open({ endpoint: `http://127.0.0.1:${await freePort()}` })
    await expect(store.get('a')).rejects.toThrow('nothing answers there')
  })

  test('a create is one request, with no checksum header and no wait for 100 Continue', async () => {
    await (await open()).create('a', [Buffer.alloc(3 * 2 ** 20)])
    expect(relay.requests.map(({ method }) => method)).toEqual(['PUT'])
    expect(Object.keys(relay.requests[0].headers).join()).not.toMatch(/checksum|expect|trailer/)
  })

  test.each([10, 3 * 2 ** 20])('a create of %i bytes rides out passing faults', async (size) => {
    const store = await open()
    const bytes = Buffer.alloc(size, 'abc')
    const faults = ['throttle', 'conflict', 'lose-reply']
    relay.fault = ({ method }) => (method === 'PUT' ? faults.shift() : undefined)
    expect(await store.create('a', [bytes])).toBe('exists')
    expect((await store.get('a')).equals(bytes)).toBe(true)
  })

  test.each(['throttle', 'conflict'])(
    'a lasting %s is an error after four tries',
    async (fault) => {
      relay.fault = () => fault
      await expect((await open()).create('a', some)).rejects.toMatchObject({ code: 'store' })
      expect(relay.count()).toBe(4)
    },
  )

  test('a download that is cut is fetched again', async () => {
    const store = await open()
    await store.put('a', some)
    failNext('cut-body')
    expect(await store.get('a')).toEqual(some[0])
    expect(relay.count()).toBe(2)
  })

  test.each(['hang', 'stall-body'])('a %s times out', async (fault) => {
    const path = `faults/${fault}`
    await (await open({ path })).put('a', some)
    const store = await open({ path, patience: { ...defaultPatience, baseTimeoutMs: 300 } })
    relay.fault = () => fault
    await expect(store.get('a')).rejects.toThrow('no answer within 1 s')
  })

  test('a store that rejects conditions is usable, and fails the probe', async () => {
    relay.fault = ({ headers }) => (headers['if-none-match'] ? 'unsupported' : undefined)
    expect(await honoursConditions(await open(), 'probe')).toBe(false)
  })

  test('a store that once took the condition is never written without it', async () => {
    const store = await open()
    await store.create('a', some)
    failNext('unsupported')
    await expect(store.create('a', [])).rejects.toMatchObject({ code: 'store' })
    expect(await store.get('a')).toEqual(some[0])
  })

  test('deletes one by one where the store cannot do several', async () => {
    const store = await open()
    for (const key of ['a', 'b']) await store.put(key, some)
    failNext('unsupported')
    await store.delete(['a', 'b'])
    expect(await store.list('')).toEqual([])
  })

  test('a listing follows its pages', async () => {
    const store = await open({ endpoint: minio.endpoint })
    const names = Array.from({ length: 1010 }, (_, n) => String(n))
    for (let start = 0; start < names.length; start += 101) {
      await Promise.all(names.slice(start, start + 101).map((name) => store.put(name, [])))
    }
    expect((await store.list('')).sort()).toEqual(names.sort())
  })
})
