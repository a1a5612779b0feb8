import { statfsSync } from 'node:fs'
import type { Surroundings } from './surroundings.js'

/** Kept free for the metadata, compaction and a restart. A small disk keeps a quarter. */
const reserveBytesMax = 256 * 2 ** 20
const measureEveryMs = 200

/**
 * How much more may be written to the disks of a store and a WAL that are folders. A disk with no
 * room at all could not even commit the delete that would free it.
 */
export class DiskRoom {
  readonly #world: Surroundings
  readonly #folders: readonly string[]
  #measuredAtMs = Number.NEGATIVE_INFINITY
  /** The free bytes of the fullest disk beyond its reserve, less what was written since. */
  spareBytes = Number.POSITIVE_INFINITY
  reserveBytes = 0
  /** Where that disk is. */
  folder = ''

  constructor(world: Surroundings) {
    this.#world = world
    this.#folders = [world.store.folder, world.wal.folder].filter((folder) => folder !== undefined)
  }

  /** Brings the figures up to date, unless they are recent. */
  measure(): this {
    if (this.#folders.length === 0) return this
    const nowMs = this.#world.clock.monotonic()
    if (nowMs - this.#measuredAtMs < measureEveryMs) return this
    this.#measuredAtMs = nowMs
    this.spareBytes = Number.POSITIVE_INFINITY
    for (const folder of this.#folders) {
      try {
        const { bsize, blocks, bavail } = statfsSync(folder)
        const reserveBytes = Math.min(reserveBytesMax, (blocks * bsize) / 4)
        const spareBytes = bavail * bsize - reserveBytes
        // Some network file systems give no size.
        if (blocks > 0 && spareBytes < this.spareBytes) {
          Object.assign(this, { spareBytes, reserveBytes, folder })
        }
      } catch {
        // A write to it will fail too, and name the cause.
      }
    }
    return this
  }

  /** Call it when a flush has used some room and freed some. */
  forget(): void {
    this.#measuredAtMs = Number.NEGATIVE_INFINITY
  }
}
