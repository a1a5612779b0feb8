import { cpSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import {
  eventually,
  type Minio,
  missing,
  startMinio,
  startPostgres,
  tempFolder,
} from '@picomq/harness-services'
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { runPico, startCluster, startNode } from '../../src/index.js'
import { admin, bodies, create, post, quickTakeover } from './helpers.js'

vi.setConfig({ testTimeout: 180_000 })

async function start(options = {}) {
  const node = await startNode(options)
  onTestFinished(async () => void (await node.kill()))
  return node
}

async function postgresForTest(starting = startPostgres()) {
  const server = await starting
  onTestFinished(() => server.stop())
  return server
}

describe.skipIf(missing('postgres') || missing('minio'))('on MinIO', () => {
  let minio: Minio
  beforeAll(async () => {
    minio = await startMinio()
  })
  afterAll(() => minio.stop())
  const newStore = async () => minio.uri(await minio.createBucket())

  test('all that was acknowledged outlives the database, into SQLite and into Postgres', async () => {
    const root = (await runPico(['auth', 'generate', 'root'])).stdout.trim()
    const env = { PICO_AUTH: 'required', PICO_AUTH_BOOTSTRAP_TOKEN: root }
    const node = await start({ storage: await newStore(), env, args: ['--restore'] })
    const send = (method, path, body = undefined, { token = root, ...headers } = {}) =>
      fetch((path.startsWith('/admin') ? node.adminUrl : node.url) + path, {
        method,
        body: typeof body === 'object' ? JSON.stringify(body) : body,
        headers: {
          Authorization: `Bearer ${token}`,
          'Content-Type': typeof body === 'object' ? 'application/json' : 'text/plain',
          ...headers,
        },
      })
    const ask = async (...args) => {
      const answer = await send(...args)
      const text = await answer.text()
      expect(answer.ok, text).toBe(true)
      return /^[[{]/.test(text) ? JSON.parse(text) : text
    }
    const produce = (seq, body) =>
      ask('POST', '/orders', body, {
        'Pico-Producer-Id': 'shop',
        'Pico-Producer-Epoch': '0',
        'Pico-Producer-Seq': String(seq),
      })
    const pico = async (...args) => {
      const result = await node.pico(args, {
        env: { PICO_TOKEN: root, PICO_ADMIN_ENDPOINT: node.adminUrl },
      })
      expect(result.code, result.stderr).toBe(0)
      return result.stdout
    }
    const scope = { streams: [{ prefix: '/' }], ops: ['read'], audiences: ['pico'] }

    await ask('PUT', '/orders', undefined, { 'Pico-Retention-Ms': '86400000' })
    await produce(0, 'placed')
    await produce(1, 'paid')
    await ask('PUT', '/_ds/fork', undefined, { 'Stream-Forked-From': '/orders' })
    const revoked = await ask('POST', '/admin/tokens', { id: 'revoked', scope })
    await ask('PUT', '/deleted', 'gone')
    await pico('admin', 'snapshot')
    const kept = await ask('POST', '/admin/tokens', { id: 'kept', scope })
    await ask('DELETE', '/admin/tokens/revoked')
    await ask('DELETE', '/deleted')
    await ask('POST', '/_ds/fork', 'refunded', { 'Stream-Closed': 'true' })
    await ask('PUT', '/_groups/billing/offsets', { offsets: { '/orders': { position: '2' } } })
    await ask('POST', '/_registry/subjects/orders-value/versions', { schema: '"string"' })
    await pico('trim', 'orders', '--seq', '1')
    await ask('PUT', '/unflushed', 'first')
    await produce(2, 'shipped')

    const expectWhole = async () => {
      const read = async (path, token = root) =>
        (await ask('GET', path, undefined, { token })).map(({ body }) => body)
      await produce(2, 'a retry')
      expect(await read('/orders?seq=1', kept.token)).toEqual(['paid', 'shipped'])
      expect(await read('/fork')).toEqual(['placed', 'paid', 'refunded'])
      expect(await read('/unflushed')).toEqual(['first'])
      expect((await send('HEAD', '/orders')).headers.get('Pico-Start-Seq')).toBe('1')
      expect(await pico('describe', 'orders')).toContain('86400000')
      expect((await send('HEAD', '/_ds/fork')).headers.get('Stream-Closed')).toBe('true')
      expect((await send('GET', '/deleted')).status).toBe(404)
      expect((await send('GET', '/orders', undefined, { token: revoked.token })).status).toBe(401)
      expect(await ask('GET', '/_groups/billing/offsets')).toMatchObject({
        offsets: { '/orders': { position: 2 } },
      })
      expect(await ask('GET', '/_registry/schemas/ids/1')).toMatchObject({ schema: '"string"' })
    }
    await node.kill()
    rmSync(join(node.folder, 'data'), { recursive: true })
    await expect(node.restart({ args: [] })).rejects.toThrow(/--restore.*separate cluster/)
    await node.restart({ args: [], env: { ...env, PICO_RESTORE: 'true' } })
    await expectWhole()

    await node.kill()
    await node.restart({ metaUrl: (await postgresForTest()).url })
    await expectWhole()
  })

  test('a failover to a replica that missed a create stops the node, and --restore brings all back', async () => {
    const primary = await postgresForTest()
    const replica = await postgresForTest(primary.startReplica())
    const hosts = [primary, replica].map(({ port }) => `127.0.0.1:${port}`)
    const metaUrl = `postgres://postgres@${hosts}/postgres?target_session_attrs=primary`
    const node = await start({ metaUrl, storage: await newStore(), args: quickTakeover })
    await create(node, '/early')
    await eventually(async () => (await replica.query('select name from pico_topics')).length > 0)
    await replica.stop()
    await create(node, '/tenant/a')
    await primary.stop()
    await replica.restart()

    // Appends to a stream that is open need no database, so they go on until the node finds out.
    const acknowledged = []
    const append = async () => {
      const body = String(acknowledged.length)
      if ((await post(node, '/tenant/a', body).catch(() => {}))?.ok) return acknowledged.push(body)
    }
    await append()
    await replica.promote()
    const other = await fetch(`${node.url}/tenant/b`, { method: 'PUT' }).catch(() => {})
    expect(other?.ok).toBeFalsy()
    while (await append());
    expect(await node.program.exited).toMatchObject({ code: 1 })
    expect(node.program.stderr()).toContain('has gone back')

    await expect(node.restart()).rejects.toThrow(/is older than.*--restore/)
    await node.restart({ args: [...quickTakeover, '--restore'] })
    await create(node, '/tenant/b')
    expect(await bodies(node, '/tenant/b')).toEqual([])
    expect((await bodies(node, '/tenant/a')).slice(0, acknowledged.length)).toEqual(acknowledged)
    expect(acknowledged.length).toBeGreaterThan(0)
  })

  test('a cluster whose tables are dropped stops, and its nodes restore them together', async () => {
    const postgres = await postgresForTest()
    const args = [...quickTakeover, '--restore']
    const cluster = await startCluster({ postgres, minio, size: 2, args })
    onTestFinished(cluster.stop)
    const [one, two] = cluster.nodes
    const names = ['/a', '/b', '/c', '/d']
    for (const name of names) await fetch(one.url + name, { method: 'PUT', body: name })
    await postgres.query('drop schema public cascade; create schema public', cluster.metaUrl)
    for (const { program } of cluster.nodes) expect(await program.exited).toMatchObject({ code: 1 })

    await Promise.all([one.restart(), two.restart()])
    for (const name of names) expect(await bodies(two, name)).toEqual([name])
    expect((await admin(one, '/nodes')).nodes).toMatchObject([{ fenced: false }, { fenced: false }])
  })

  test('of a database and its copy, started at the same moment, one goes on with every record', async () => {
    const hurried = ['--wal-upload-interval-ms=20', '--gc-grace-sec=0']
    const options = { storage: await newStore(), args: hurried }
    const original = await start(options)
    await create(original, '/t')
    const acknowledged = ['before']
    await post(original, '/t', 'before')
    await original.stop()
    const folder = tempFolder('copy')
    cpSync(join(original.folder, 'data'), join(folder, 'data'), { recursive: true })

    const starts = await Promise.allSettled([
      start({ ...options, folder }),
      original.restart().then(() => original),
    ])
    const nodes = starts.flatMap(({ value }) => value ?? [])
    for (let count = 0; count < 30; count++) {
      for (const [at, node] of nodes.entries()) {
        const body = `${count} through ${at}`
        if ((await post(node, '/t', body).catch(() => {}))?.ok) acknowledged.push(body)
      }
    }
    await eventually(() => nodes.filter(({ program }) => program.running()).length === 1)
    const survivor = nodes.find(({ program }) => program.running())
    expect(await bodies(survivor, '/t')).toEqual(acknowledged)
    expect(acknowledged.length).toBeGreaterThan(30)
    const verify = ['admin', 'verify', '--storage', options.storage]
    expect(await runPico(verify, { cwd: survivor.folder })).toMatchObject({ code: 0 })
  })
})

test.skipIf(missing('postgres'))(
  'a node on a copy of the store, or on none, is refused',
  async () => {
    const shared = { metaUrl: (await postgresForTest()).url }
    const one = await start({ ...shared, args: quickTakeover })
    await create(one, '/t')
    await post(one, '/t', 'before')
    const copy = tempFolder('copy')
    cpSync(one.objectsFolder, copy, { recursive: true })

    const second = { ...shared, args: [...quickTakeover, '--node-id=2'] }
    await expect(start(second)).rejects.toThrow('point --storage at the bucket')
    await expect(start({ ...second, storage: `file://${copy}` })).rejects.toThrow(/copy/)
    const two = await start({ ...second, storage: `file://${one.objectsFolder}` })
    await post(one, '/t', 'after')
    await one.kill()
    await eventually(async () => expect(await bodies(two, '/t')).toEqual(['before', 'after']))
  },
)

test('verify finds a hole in the journal, and a snapshot mends it', async () => {
  const node = await start()
  await create(node, '/a')
  await create(node, '/b')
  await create(node, '/c')
  const keys = readdirSync(node.objectsFolder, { recursive: true }).filter((key) =>
    /journal\/\d+$/.test(key),
  )
  const key = keys.sort((a, b) => a.split('/').pop() - b.split('/').pop()).at(-2)
  rmSync(join(node.objectsFolder, key))
  const verify = () => runPico(['admin', 'verify'], { cwd: node.folder })
  expect(await verify()).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(`${key} is missing`),
  })
  await admin(node, '/snapshot', {})
  expect(await verify()).toMatchObject({ code: 0 })
})
