import { copyFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { missing, startPostgres } from '@picomq/harness-services'
import { expect, onTestFinished, test, vi } from 'vitest'
import { runPico, startNode } from '../../src/index.js'
import { bodies, create, moveTo, post } from './helpers.js'

vi.setConfig({ testTimeout: 180_000 })

async function start(options = {}) {
  const node = await startNode(options)
  onTestFinished(async () => void (await node.kill()))
  return node
}

async function nodeWithRecord() {
  const node = await start()
  await create(node, '/t')
  await post(node, '/t', 'one')
  return node
}

const pico = (node, ...args) => runPico(['admin', ...args], { cwd: node.folder })

/** The steps of docs/backup.md. */
function restore({ folder }) {
  for (const name of ['meta.db', 'meta.db-wal', 'meta.db-shm']) {
    rmSync(join(folder, 'data', name), { force: true })
  }
  copyFileSync(join(folder, 'backups/meta.db'), join(folder, 'data/meta.db'))
}

test('a backup that the bucket has not moved on from restores everything', async () => {
  const node = await nodeWithRecord()
  expect(await pico(node, 'backup', '--to', 'backups/meta.db')).toMatchObject({ code: 0 })
  await post(node, '/t', 'two')
  await node.kill()
  restore(node)
  await node.restart()
  expect(await bodies(node, '/t')).toEqual(['one', 'two'])
})

test('an older backup is refused, until --restore brings it up to date', async () => {
  const node = await nodeWithRecord()
  await node.stop()
  expect(await pico(node, 'backup', '--to', 'backups/meta.db')).toMatchObject({ code: 0 })
  await node.restart()
  await post(node, '/t', 'two')
  await node.kill()

  restore(node)
  await expect(node.restart({ args: ['--allow-metadata-rollback'] })).rejects.toThrow('--restore')
  await node.restart({ args: ['--restore'] })
  expect(await pico(node, 'verify')).toMatchObject({ code: 0 })
  await post(node, '/t', 'three')
  await node.restart({ args: [] })
  expect(await bodies(node, '/t')).toEqual(['one', 'two', 'three'])
})

test.skipIf(missing('postgres'))(
  'a single node grows into a cluster, unflushed records included',
  async () => {
    const [node, postgres] = await Promise.all([nodeWithRecord(), startPostgres()])
    onTestFinished(() => postgres.stop())
    const migrate = () => pico(node, 'migrate-metadata', '--to', postgres.url)
    expect(await migrate()).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('another process'),
    })
    await node.kill()
    expect(await migrate()).toMatchObject({ code: 0 })
    await expect(node.restart()).rejects.toThrow('has moved to postgres://')

    const shared = { metaUrl: postgres.url, storage: `file://${node.objectsFolder}` }
    await node.restart(shared)
    const second = Object.assign(await start({ ...shared, args: ['--node-id=2'] }), { id: 2 })
    await moveTo(second, '/t')
    await post(second, '/t', 'two')
    expect(await bodies(node, '/t')).toEqual(['one', 'two'])
  },
)
