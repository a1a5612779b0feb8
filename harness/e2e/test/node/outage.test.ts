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

/** Records that no flush or compaction makes smaller. */
const megabyte = (n: number) => `${n} `.padEnd(2 ** 20, 'x')

test.skipIf(!canMountDisk())(
  'a node that fills its disk can be emptied and goes on',
  async () => {
    const disk = mountSmallDisk(48 * 2 ** 20)
    onTestFinished(disk.unmount)
    // The metadata shares the disk, as it does by default.
    const node = await nodeForTest({ folder: disk.folder })
    for (const topic of ['/big', '/small']) await create(node, topic)
    const small = []
    let stored = 0
    // In the end every data object holds something of the topic that stays.
    await eventually(async () => {
      if ((await tryAppend(node, '/small', [`${stored}`])).status === 200) small.push(`${stored}`)
      const wave = await Promise.all(
        [1, 2, 3, 4].map((n) => tryAppend(node, '/big', [megabyte(n)])),
      )
      const refused = wave.filter(({ status }) => status !== 200)
      stored += wave.length - refused.length
      for (const answer of refused) {
        expect
          .soft(answer)
          .toMatchObject({ status: 503, text: expect.stringContaining('disk is full') })
      }
      expect(refused).toHaveLength(wave.length)
      // Of the 36 MiB beyond the reserve, the open log file keeps a part that varies.
      expect(stored).toBeGreaterThanOrEqual(24)
      return true
    })

    await node.kill()
    await node.restart()
    expect(await readAll(node, '/big')).toHaveLength(stored)
    expect((await call(node, 'DELETE', '/big')).status).toBe(204)
    await eventually(() => append(node, '/small', [megabyte(0).repeat(8)]))
    expect((await readAll(node, '/small')).slice(0, -1)).toEqual(small)
  },
  120_000,
)

test.skipIf(!canMountDisk())(
  'a disk that another program fills is reported, and heals',
  async () => {
    const disk = mountSmallDisk(16 * 2 ** 20)
    onTestFinished(disk.unmount)
    const node = await nodeForTest({ folder: disk.folder })
    await create(node, '/t')
    await append(node, '/t', ['before'])
    disk.fill()
    await expectRefusals(node, /disk is full/)
    expect(await readAll(node, '/t')).toEqual(['before'])
    disk.free()
    await expectHealed(node, ['before'])
  },
)

async function expectRefusals(node, cause: RegExp) {
  const refusal = { status: 503, text: expect.stringMatching(cause) }
  await eventually(async () => expect(await readiness(node)).toMatchObject(refusal))
  expect(await tryAppend(node, '/t', ['refused'])).toMatchObject(refusal)
}

async function expectHealed(node, earlier: string[]) {
  await eventually(async () => expect((await readiness(node)).status).toBe(200))
  await append(node, '/t', ['after'])
  await node.kill()
  await node.restart()
  expect(await readAll(node, '/t')).toEqual([...earlier, 'after'])
}

test.skipIf(missing('minio'))(
  'an unreachable store is reported, loses nothing and heals',
  async () => {
    const minio = await startMinio()
    onTestFinished(minio.stop)
    const relay = await startTcpRelay(minio.port)
    onTestFinished(relay.stop)
    const storage = minio.uri(await minio.createBucket('far'), `http://127.0.0.1:${relay.port}`)
    const node = await nodeForTest({ storage })
    await create(node, '/t')
    await append(node, '/t', ['before'])
    relay.cut()
    const caught = tryAppend(node, '/t', ['caught'])
    await expectRefusals(node, /s3:\/\/far/)
    // A node that cannot read its WAL cannot know that nobody has replaced it.
    expect((await call(node, 'GET', '/t')).status).toBe(503)
    relay.restore()
    // It lands either way: 504 says only that the wait ran out first.
    expect([200, 504]).toContain((await caught).status)
    await expectHealed(node, ['before', 'caught'])
  },
)
