import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { tempFolder } from '@picomq/harness-services'
import Sqlite from 'better-sqlite3'
import { expect, onTestFinished, test } from 'vitest'
import { backUpMetadata, openMetadata, parseMetadataUrl } from '../src/index.js'
import { call } from './rows.js'

const newPath = () => join(tempFolder(), 'not', 'made', 'meta.db')
const nextId = async (backend) => (await call(backend, 'nextProducerId')).outcomes[0].value

async function open(path, options) {
  const backend = await openMetadata(`sqlite:${path}`, options)
  onTestFinished(() => backend.close())
  return backend
}

test('one process holds the file until it is killed, and its commits stay', async () => {
  const path = newPath()
  const script = `
    const { openMetadata } = await import('${new URL('../dist/index.js', import.meta.url)}')
    const backend = await openMetadata('sqlite:${path}')
    await backend.commit({ calls: [{ name: 'nextProducerId', args: null }], nowMs: 1, mark: crypto.randomUUID(), seen: [] })
    console.log('ready')
    process.stdin.on('end', () => backend.close()).resume()`
  const child = spawn(process.execPath, ['--input-type=module', '-e', script])
  onTestFinished(() => void child.kill())
  await once(child.stdout, 'data')
  await expect(open(path)).rejects.toThrow(`another process is using sqlite:${path}`)
  symlinkSync(path, `${path}.link`)
  await expect(open(`${path}.link`)).rejects.toThrow('another process is using')

  const reader = await open(path, { readOnly: true })
  expect(await reader.read(({ counters }) => counters.find({ name: 'producerId' }))).toMatchObject({
    value: 1,
  })
  await expect(nextId(reader)).rejects.toThrow('for reading only')

  child.kill('SIGKILL')
  await once(child, 'exit')
  expect(await nextId(await open(path))).toBe(2)
})

test('a clean close leaves everything in the one file', async () => {
  const path = newPath()
  const backend = await open(path)
  await nextId(backend)
  await backend.close()
  expect(readdirSync(dirname(path))).toEqual(['meta.db', 'meta.db.lock'])
  await expect(nextId(backend)).rejects.toMatchObject({ code: 'unavailable' })
})

test('a newer format is refused', async () => {
  const path = newPath()
  await (await open(path)).close()
  new Sqlite(path).exec('pragma user_version = 99').close()
  for (const readOnly of [false, true]) {
    await expect(open(path, { readOnly })).rejects.toThrow(/has format 99.*upgrade PicoMQ/)
  }
})

test('a path that is not our database is refused in one line', async () => {
  const folder = tempFolder()
  new Sqlite(join(folder, 'other.db')).exec('create table orders (id)').close()
  writeFileSync(join(folder, 'notes.txt'), 'not a database, but long enough to have a header')
  await expect(open(join(folder, 'other.db'))).rejects.toThrow('the database of another program')
  await expect(open(join(folder, 'notes.txt'))).rejects.toThrow(
    /notes.txt failed: file is not a database$/,
  )
  await expect(open(join(folder, 'notes.txt', 'meta.db'))).rejects.toThrow(
    /^cannot open .*notes.txt/,
  )
  await expect(open(folder)).rejects.toThrow('it is a folder')
  await expect(open(join(folder, 'none.db'), { readOnly: true })).rejects.toMatchObject({
    code: 'not_found',
  })
  expect(existsSync(join(folder, 'none.db'))).toBe(false)
})

test('a database in memory never waits for the event loop', async () => {
  await (await openMetadata('sqlite::memory:')).close()
  let turned = false
  setImmediate(() => {
    turned = true
  })
  const backend = await openMetadata('sqlite::memory:')
  expect(await Promise.all([nextId(backend), nextId(backend)])).toEqual([1, 2])
  await backend.read(({ counters }) => counters.select({}))
  await backend.close()
  expect(turned).toBe(false)
})

test('a backup beside a busy writer is one snapshot, and replaces no file', async () => {
  const path = newPath()
  const backend = await open(path)
  await nextId(backend)
  const busy = Promise.all(Array.from({ length: 50 }, () => nextId(backend)))
  const to = newPath()
  await backUpMetadata({ from: `sqlite:${path}`, to })
  await busy
  await expect(backUpMetadata({ from: `sqlite:${path}`, to })).rejects.toThrow('exists')
  expect(readdirSync(dirname(to))).toEqual(['meta.db'])
  const {
    outcomes,
    head: { position },
  } = await call(await open(to), 'nextProducerId')
  expect(position).toBeGreaterThan(1)
  expect(outcomes[0].value).toBe(position)
})

test.each([
  ['sqlite:./data/meta.db', { kind: 'sqlite', path: resolve('data/meta.db') }],
  [' SQLite:///var/a b.db\r\n', { kind: 'sqlite', path: '/var/a b.db' }],
  ['sqlite::memory:', { kind: 'memory' }],
  ['postgresql://db/pico', { kind: 'postgres', url: 'postgresql://db/pico' }],
])('reads the URL %j', (url, target) => expect(parseMetadataUrl(url)).toEqual(target))

test.each(['', 'sqlite:', './meta.db', 'mysql://me:secret@db/pico'])('refuses the URL %j', (url) =>
  expect(() => parseMetadataUrl(url)).toThrow(/^a metadata URL looks like (?!.*secret)/),
)
