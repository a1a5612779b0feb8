import { chmodSync, existsSync, mkdirSync, realpathSync, statSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { messageOf, PicoError } from '@picomq/common'
import Sqlite from 'better-sqlite3'
import { sqliteCode } from './errors.js'

/**
 * Keeps other processes from writing the database at `path`, and gives a function that lets go.
 * Node has no file lock, so this holds SQLite's own on an empty file beside the database. The
 * system drops it when the process dies.
 */
export function lockDatabase(path: string): () => void {
  let lock: Sqlite.Database | undefined
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
    if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) throw new Error('it is a folder')
    lock = new Sqlite(`${existsSync(path) ? realpathSync(path) : path}.lock`, { timeout: 0 })
    lock.pragma('journal_mode = MEMORY')
    lock.exec('begin exclusive')
    makePrivate(path)
    return () => void lock?.close()
  } catch (error) {
    lock?.close()
    if (sqliteCode(error) === 'SQLITE_BUSY') {
      throw new PicoError(
        'conflict',
        `another process is using sqlite:${path}: stop it, or give this one its own --meta-url`,
      )
    }
    const message = `cannot open the metadata database sqlite:${path}: ${messageOf(error)}`
    throw new PicoError('unavailable', message, { cause: error })
  }
}

/** SQLite would make the file readable by all. It gives its side files the mode of the file. */
function makePrivate(path: string): void {
  if (!existsSync(path)) writeFileSync(path, '', { mode: 0o600, flag: 'a' })
  for (const suffix of ['', '-wal', '-shm', '.lock']) {
    try {
      chmodSync(realpathSync(path) + suffix, 0o600)
    } catch {
      // It is not there, or is another user's, or its file system has no modes.
    }
  }
}
