import {
  canMountDisk,
  eventually,
  missing,
  mountSmallDisk,
  startMinio,
  startTcpRelay,
} from '@picomq/harness-services'
import { expect, onTestFinished, test } from 'vitest'
import { append, call, create, nodeForTest, readAll, readiness, tryAppend } from './calls.js'

/** More than the room that the log has already taken, which a full disk would not refuse. */
const large = 'caught'.repeat(100_000)

async function ridesOut(
  node,
  outage: { begin(): void; end(): void; cause: RegExp; readStatus: number },
) {
  await create(node, '/t')
  await append(node, '/t', ['before'])
  expect((await readiness(node)).status).toBe(200)

  outage.begin()
  const caught = tryAppend(node, '/t', [large])
  await eventually(async () => expect((await readiness(node)).status).toBe(503))
  expect((await readiness(node)).text).toMatch(outage.cause)
  expect(await tryAppend(node, '/t', ['refused'])).toMatchObject({
    status: 503,
    text: expect.stringMatching(outage.cause),
  })
  // A node that cannot read its WAL cannot know that nobody has replaced it.
  expect((await call(node, 'GET', '/t')).status).toBe(outage.readStatus)

  outage.end()
  await eventually(async () => expect((await readiness(node)).status).toBe(200))
  // It lands either way: 504 says only that the wait ran out first.
  expect([200, 504]).toContain((await caught).status)
  await append(node, '/t', ['after'])
  await node.kill()
  await node.restart()
  expect(await readAll(node, '/t')).toEqual(['before', large, 'after'])
}

test.skipIf(!canMountDisk())('a full disk is reported, loses nothing and heals', async () => {
  const disk = mountSmallDisk(16 * 2 ** 20)
  onTestFinished(disk.unmount)
  // The metadata shares the disk, as it does by default.
  const node = await nodeForTest({ folder: disk.folder })
  await ridesOut(node, { begin: disk.fill, end: disk.free, cause: /disk is full/, readStatus: 200 })
})

test.skipIf(missing('minio'))(
  'an unreachable store is reported, loses nothing and heals',
  async () => {
    const minio = await startMinio()
    onTestFinished(minio.stop)
    const relay = await startTcpRelay(minio.port)
    onTestFinished(relay.stop)
    const storage = minio.uri(await minio.createBucket('far'), `http://127.0.0.1:${relay.port}`)
    const node = await nodeForTest({ storage })
    await ridesOut(node, {
      begin: relay.cut,
      end: relay.restore,
      cause: /s3:\/\/far/,
      readStatus: 503,
    })
  },
)
