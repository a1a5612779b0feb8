import { PicoError } from '@picomq/common'

interface Waiter {
  readonly bytes: number
  readonly admit: () => void
}

export interface BudgetLimits {
  readonly bytesMax: number
  readonly waitMaxMs: number
}

/** A claim this small need not queue behind large ones, and may use a quarter above the limit. */
const smallBytes = 64 * 1024

/** Bounds the bytes of request bodies that are held at once. Those that wait go in order. */
export class ByteBudget {
  readonly #limits: BudgetLimits
  readonly #waiters = new Set<Waiter>()
  #held = 0

  constructor(limits: BudgetLimits) {
    this.#limits = limits
  }

  tryTake(bytes: number): boolean {
    const { bytesMax } = this.#limits
    const fits =
      bytes <= smallBytes
        ? this.#held + bytes <= bytesMax * 1.25
        : this.#held + bytes <= bytesMax && this.#waiters.size === 0
    if (fits) this.#held += bytes
    return fits
  }

  /** Waits for room, and fails with `unavailable` if there is none in time. */
  take(bytes: number): Promise<void> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        this.#waiters.delete(waiter)
        this.give(0)
        reject(budgetFull())
      }, this.#limits.waitMaxMs)
      const waiter: Waiter = {
        bytes,
        admit() {
          clearTimeout(timer)
          resolve()
        },
      }
      this.#waiters.add(waiter)
      this.give(0)
    })
  }

  give(bytes: number): void {
    this.#held -= bytes
    if (this.#waiters.size === 0) return
    for (const waiter of this.#waiters) {
      if (this.#held + waiter.bytes > this.#limits.bytesMax) return
      this.#held += waiter.bytes
      this.#waiters.delete(waiter)
      waiter.admit()
    }
  }
}

export function budgetFull(): PicoError {
  return new PicoError('unavailable', 'the node holds as many request bodies as it may; try again')
}
