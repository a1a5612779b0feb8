import type { Clock } from '@picomq/common'
import type { Scheduler } from './scheduler.js'

export const epochMs = 1_800_000_000_000

/** One run of a node. Its timers and replies all come through here, so it can be frozen or killed. */
export class Process implements Clock {
  readonly #scheduler: Scheduler
  readonly #skewMs: number
  #held: (() => void)[] | undefined
  dead = false
  starting = true
  /** Until when it cannot reach the store, and the database. */
  readonly cutOffUntilMs = { store: 0, database: 0 }

  constructor(scheduler: Scheduler, skewMs: number) {
    this.#scheduler = scheduler
    this.#skewMs = skewMs
  }

  now(): number {
    return epochMs + this.#scheduler.nowMs + this.#skewMs
  }

  monotonic(): number {
    return this.#scheduler.nowMs
  }

  after(delayMs: number, task: () => void): () => void {
    let cancelled = false
    const fire = (): void => {
      if (this.dead || cancelled) return
      if (this.#held) this.#held.push(fire)
      else task()
    }
    const cancel = this.#scheduler.after(delayMs, fire)
    return () => {
      cancelled = true
      cancel()
    }
  }

  defer(task: () => void): void {
    this.after(0, task)
  }

  /** On waking, what fell due runs in the order that `delayMs` gives it. */
  freeze(forMs: number, delayMs: () => number): void {
    if (this.#held) return
    const held: (() => void)[] = []
    this.#held = held
    this.#scheduler.after(forMs, () => {
      this.#held = undefined
      for (const fire of held) this.#scheduler.after(delayMs(), fire)
    })
  }
}
