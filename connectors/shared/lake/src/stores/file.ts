import { randomUUID } from 'node:crypto'
import { link, open, readFile, rename, rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { Store } from './store.js'

async function flush(path: string, body?: Buffer): Promise<void> {
  const handle = await open(path, body ? 'wx' : 'r')
  try {
    if (body) await handle.writeFile(body)
    await handle.sync()
  } finally {
    await handle.close()
  }
}

export function openStore(): Store {
  return {
    get: (uri) =>
      readFile(fileURLToPath(uri)).catch((error) =>
        error.code === 'ENOENT' ? undefined : Promise.reject(error),
      ),
    async put(uri, body, options) {
      const folder = dirname(fileURLToPath(uri))
      const draft = join(folder, `.${randomUUID()}.tmp`)
      try {
        await flush(draft, body)
        // Unlike a rename, a link never replaces a file.
        await (options?.ifAbsent ? link : rename)(draft, fileURLToPath(uri))
        await flush(folder)
        return true
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false
        throw error
      } finally {
        await rm(draft, { force: true })
      }
    },
  }
}
