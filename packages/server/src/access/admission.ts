import type { Grant } from '@picomq/auth'
import { type Clock, PicoError } from '@picomq/common'
import type { Engine } from '@picomq/s3stream'

const waitMaxMs = 10_000

/** A write that asks to be let in. */
export interface Write {
  readonly topic: string
  readonly caller: Grant
  /** Unknown for a body that comes in chunks. */
  readonly bytes: number | undefined
}

/** Holds writers back while the node has too much unflushed, before their bodies are read. */
export class Admission {
  readonly #clock: Clock
  readonly #engine: Engine
  readonly #waiters = new Map<Write, () => void>()

  constructor(clock: Clock, engine: Engine) {
    this.#clock = clock
    this.#engine = engine
  }

  admit(write: Write): Promise<void> | undefined {
    const { walFailure, full } = this.#engine
    if (walFailure)
      return Promise.reject(new PicoError('unavailable', `the WAL is failing: ${walFailure}`))
    const shortage = this.#engine.diskShortage(write.bytes)
    if (shortage) return Promise.reject(new PicoError('unavailable', shortage))
    if (!full) return undefined
    return new Promise((resolve, reject) => {
      const cancel = this.#clock.after(waitMaxMs, () => {
        this.#waiters.delete(write)
        const cause =
          this.#engine.flushFailure ?? 'records are arriving faster than the store takes them'
        reject(new PicoError('unavailable', `the node has too many unflushed records: ${cause}`))
      })
      const enter = (): void => {
        cancel()
        resolve()
      }
      this.#waiters.set(write, enter)
    })
  }

  /** Call it after each flush. */
  review(): void {
    if (this.#engine.full) return
    for (const enter of this.#waiters.values()) enter()
    this.#waiters.clear()
  }
}
