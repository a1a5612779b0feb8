import { randomUUID } from 'node:crypto'
import { link, mkdir, open, rm, writeFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import { messageOf, PicoError } from '@picomq/common'
import { SqliteConnection } from './connection.js'
import { requireFile } from './file-backend.js'

/** Writes one snapshot of the database to a new file, which appears whole or not at all. */
export async function backUp({ path, to }: { path: string; to: string }): Promise<void> {
  requireFile(path)
  const source = new SqliteConnection(path, 'reader')
  const draft = `${to}.${randomUUID()}.part`
  try {
    await mkdir(dirname(to), { recursive: true })
    await writeFile(draft, '', { mode: 0o600 })
    // SQLite's page-by-page backup starts over whenever another process commits.
    source.db.prepare('vacuum into ?').run(draft)
    await sync(draft, 'r+')
    await link(draft, to)
    // Windows cannot sync a folder.
    if (process.platform !== 'win32') await sync(dirname(to), 'r')
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException
    if (code === 'EEXIST' && syscall === 'link') {
      throw new PicoError('conflict', `${to} exists: give the backup a new name`)
    }
    throw new PicoError('unavailable', `cannot back up to ${to}: ${messageOf(error)}`, {
      cause: error,
    })
  } finally {
    source.close()
    await rm(draft, { force: true }).catch(() => {})
  }
}

async function sync(path: string, flags: string): Promise<void> {
  const file = await open(path, flags)
  await file.sync().finally(() => file.close())
}
