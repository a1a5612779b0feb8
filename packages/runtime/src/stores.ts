import { chmod } from 'node:fs/promises'
import { join } from 'node:path'
import { type Logger, systemClock } from '@picomq/common'
import { type ObjectStore, openStore, raceSlowRequests } from '@picomq/s3stream'

/** How long a start waits for a store that throttles or fails, and how often it says so. */
const startWait = { maxMs: 5 * 60_000, logEveryMs: 10_000 }

/** Opens the stores of a node. */
export class Stores {
  readonly #logger: Logger
  readonly #measure: (store: ObjectStore) => ObjectStore
  #starting = true
  #failingSinceMs = 0
  #failedAtMs = Number.NEGATIVE_INFINITY
  #loggedAtMs = Number.NEGATIVE_INFINITY

  constructor(logger: Logger, measure: (store: ObjectStore) => ObjectStore) {
    this.#logger = logger
    this.#measure = measure
  }

  async open(uri: string): Promise<ObjectStore> {
    const store = this.#measure(
      await openStore(uri, { tryAgain: (error) => this.#waitsOut(error) }),
    )
    if (store.folder === undefined) return raceSlowRequests(store, systemClock)
    await makePrivate(store, store.folder)
    return store
  }

  /** From here on a request fails after its usual tries, and whoever made it decides what follows. */
  started(): void {
    this.#starting = false
  }

  #waitsOut(error: Error): boolean {
    if (!this.#starting) return false
    const nowMs = systemClock.monotonic()
    if (nowMs - this.#failedAtMs > startWait.logEveryMs) this.#failingSinceMs = nowMs
    this.#failedAtMs = nowMs
    if (nowMs - this.#loggedAtMs > startWait.logEveryMs) {
      this.#loggedAtMs = nowMs
      this.#logger.warn('the start is waiting for the store', { error })
    }
    return nowMs - this.#failingSinceMs < startWait.maxMs
  }
}

/** A copy, or 0.1.0, leaves a cluster's folder open to all. The folder around it is the user's. */
async function makePrivate(store: ObjectStore, folder: string): Promise<void> {
  for (const name of await store.list('')) {
    // Only its owner may change it, and some file systems have no modes.
    if (/^[0-9a-f]{32}\/$/.test(name)) await chmod(join(folder, name), 0o700).catch(() => {})
  }
}
