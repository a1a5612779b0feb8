import { chmodSync, readdirSync, statSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { runPico } from '@picomq/harness-e2e'
import {
  freePort,
  listenOnLoopback,
  type Minio,
  missing,
  startMinio,
  startS3Relay,
  tempFolder,
} from '@picomq/harness-services'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { append, create, nodeForTest, readAll } from './calls.js'

const anyPort = '127.0.0.1:0'
const listeners = { PICO_LISTEN: anyPort, PICO_ADMIN_LISTEN: anyPort, PICO_KAFKA_LISTEN: anyPort }

/** The one line with which the start fails. */
async function refusal(args: string[], { env = {}, ...options } = {}) {
  const { code, stdout, stderr } = await runPico(['serve', ...args], {
    ...options,
    env: { ...listeners, ...env },
  })
  expect({ code, stdout, lines: stderr.trimEnd().split('\n') }).toEqual({
    code: 1,
    stdout: '',
    lines: [expect.any(String)],
  })
  return stderr
}

test.each(['--listen', '--admin-listen'])('a port in use is named, with %s', async (flag) => {
  const server = createServer()
  const address = `127.0.0.1:${await listenOnLoopback(server)}`
  onTestFinished(() => void server.close())
  const line = await refusal([flag, address])
  expect(line).toContain(address)
  expect(line).toMatch(/in use/)
})

test('a folder that cannot be written is named', async () => {
  const cwd = tempFolder()
  const folder = tempFolder()
  // Root may write anywhere, but not below a file.
  const asRoot = process.getuid?.() === 0
  if (asRoot) writeFileSync(join(folder, 'objects'), '')
  else chmodSync(folder, 0o555)
  expect(await refusal([`--storage=file://${folder}/objects`], { cwd })).toContain(
    `${folder}/objects: ${asRoot ? 'a file is in the way' : 'permission denied'}`,
  )
})

test('a second start on the same data fails, and the first node goes on', async () => {
  const node = await nodeForTest()
  await create(node, '/t')
  expect(await refusal([], { cwd: node.folder })).toContain('meta.db')
  await append(node, '/t', ['still here'])
  expect(await readAll(node, '/t')).toEqual(['still here'])
})

test('a database is refused beside a store that lacks its data', async () => {
  const node = await nodeForTest()
  await create(node, '/t')
  await append(node, '/t', ['kept'])
  await node.stop()
  expect(await refusal(['--storage=file://./other'], { cwd: node.folder })).toContain('/other')
  await node.restart()
  expect(await readAll(node, '/t')).toEqual(['kept'])
})

test('all that a node stores is private to its user, also after a careless copy', async () => {
  const node = await nodeForTest()
  await create(node, '/t')
  await append(node, '/t', ['flushed'])
  await node.restart()
  await append(node, '/t', ['in the log'])
  await node.pico(['admin', 'backup', '--to', 'backup.db'], { cwd: node.folder })
  await node.kill()
  const names = readdirSync(node.folder, { recursive: true, encoding: 'utf8' })
  const isOpen = (name) =>
    statSync(join(node.folder, name), { throwIfNoEntry: false })?.mode & 0o077
  expect(names).toEqual(expect.arrayContaining(['data/meta.db-wal', 'backup.db']))
  expect(names.filter(isOpen)).toEqual([])

  const gates = names.filter((name) => /^data\/meta|^objects\/\w{32}$/.test(name))
  for (const name of gates) chmodSync(join(node.folder, name), 0o755)
  await node.restart()
  expect(gates.filter(isOpen)).toEqual([])
})

describe.skipIf(missing('minio'))('on S3', () => {
  let minio: Minio
  beforeAll(async () => {
    minio = await startMinio()
    await minio.createBucket('right')
  })
  afterAll(() => minio.stop())

  test('a wrong bucket is named', async () => {
    const line = await refusal(['--storage', minio.uri('wrong')])
    expect(line).toMatch(/s3:\/\/wrong .*the bucket does not exist/)
  })

  test('bad credentials are named, and not printed', async () => {
    const env = { AWS_SECRET_ACCESS_KEY: 'mistaken' }
    const line = await refusal(['--storage', minio.uri('right')], { env })
    expect(line).toContain('check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY')
    expect(line).not.toContain('mistaken')
  })

  test('a start waits for a store that throttles, and says why', async () => {
    const relay = await startS3Relay(minio.endpoint)
    onTestFinished(relay.stop)
    let untilMs: number | undefined
    relay.fault = () => {
      untilMs ??= performance.now() + 2000
      // Long enough, on any machine, for some request to have spent its usual tries.
      return performance.now() < untilMs || relay.count() < 70 ? 'throttle' : undefined
    }
    const node = await nodeForTest({
      storage: minio.uri(await minio.createBucket(), relay.endpoint),
    })
    expect(node.logs()).toMatch(/throttling.*waiting for the store/)
  })

  test('an endpoint where nothing listens is named', async () => {
    const endpoint = `http://127.0.0.1:${await freePort()}`
    const line = await refusal(['--storage', minio.uri('right', endpoint)])
    expect(line).toContain(`${endpoint}: nothing answers there`)
  })
})
