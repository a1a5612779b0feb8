import { readdirSync, renameSync, rmSync, truncateSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { missing, startMinio, startPostgres, tempFolder } from '@picomq/harness-services'
import { describe, expect, test } from 'vitest'
import { append, create, nodeForTest, readAll, storedFiles } from './calls.js'

async function crashedAfter(bodies: string[], options?) {
  const node = await nodeForTest(options)
  await create(node, '/t')
  for (const body of bodies) await append(node, '/t', [body])
  await node.kill()
  return node
}

async function expectAccepted(node, args: string[], left: string[]) {
  await node.restart({ args: [...args, '--accept-loss'] })
  expect(node.logs()).toContain('accepting the loss of acknowledged records')
  expect(await readAll(node, '/t')).toEqual(left)
}

describe('after kill -9, a hole stops the start until it is accepted', () => {
  test('in a folder', async () => {
    // It fills a log file.
    const large = 'x'.repeat(9 * 2 ** 20)
    const node = await crashedAfter([large, 'last'])
    const [{ path }] = storedFiles(node.objectsFolder, /\/log\/\w+\/1$/)
    const away = join(tempFolder(), 'away')
    for (const [lost, message] of [
      [path, `slot 1 is missing from file://${dirname(path)}`],
      [dirname(path), `incarnation ${basename(dirname(path))}, and perhaps every slot, is missing`],
    ]) {
      renameSync(lost, away)
      await expect(node.restart()).rejects.toThrow(message)
      renameSync(away, lost)
    }
    truncateSync(path, 40)
    await expect(node.restart()).rejects.toThrow(`${path} is damaged: slot 1 is cut short`)
    await expectAccepted(node, [], [large])
  })

  test.skipIf(missing('minio'))('in a bucket', async ({ onTestFinished }) => {
    const folder = tempFolder('minio')
    const minio = await startMinio(folder)
    onTestFinished(minio.stop)
    const storage = minio.uri(await minio.createBucket())
    const node = await crashedAfter(['a', 'b', 'c'], { storage })
    const slots = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    rmSync(
      join(
        folder,
        slots.find((name) => /\/wal\/\w+\/1$/.test(name)),
      ),
      { recursive: true },
    )
    await expect(node.restart()).rejects.toThrow(/slot 1 is missing from incarnation .* s3:/)
    expect(storedFiles(folder, /\/wal\/\w+\/[02]\//)).toHaveLength(2)
    await expectAccepted(node, [], ['a'])
  })

  test.skipIf(missing('postgres'))('in Postgres', async ({ onTestFinished }) => {
    const server = await startPostgres()
    onTestFinished(server.stop)
    const args = ['--wal', server.url]
    const node = await crashedAfter(['a', 'b', 'c'], { args })
    await server.query('delete from pico_wal_slots where slot = 1')
    await expect(node.restart()).rejects.toThrow(/slot 1 is missing from incarnation .* postgres:/)
    await expectAccepted(node, args, ['a'])

    await append(node, '/t', ['unflushed'])
    await node.kill()
    await server.query('drop table pico_wal_slots, pico_wal_marker')
    await expect(node.restart({ args })).rejects.toThrow('If that WAL is gone')
    await expectAccepted(node, args, ['a'])
  })
})
