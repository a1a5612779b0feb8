import { isEngineError } from './errors.js'
import type { Clock } from './surroundings.js'

const retryDelayMinMs = 20
const retryDelayMaxMs = 1000

export interface Deferred {
  readonly promise: Promise<void>
  resolve(): void
  reject(error: unknown): void
}

/** A promise that nobody has to await. */
export function deferred(): Deferred {
  let resolve!: () => void
  let reject!: (error: unknown) => void
  const promise = new Promise<void>((onResolve, onReject) => {
    resolve = onResolve
    reject = onReject
  })
  promise.catch(() => {})
  return { promise, resolve, reject }
}

export interface Persistence {
  readonly clock: Clock
  readonly signal: AbortSignal
  readonly onFailure: (error: Error, failures: number) => void
}

/** Repeats `step` until it succeeds, the signal aborts, or it finds the incarnation fenced. */
export async function persist<Result>(
  { clock, signal, onFailure }: Persistence,
  step: () => Promise<Result>,
): Promise<Result> {
  for (let failures = 1; ; failures++) {
    signal.throwIfAborted()
    try {
      return await step()
    } catch (error) {
      if (isEngineError(error, 'fenced')) throw error
      signal.throwIfAborted()
      onFailure(error as Error, failures)
    }
    const delayMs = Math.min(retryDelayMinMs * 2 ** (failures - 1), retryDelayMaxMs)
    await new Promise<void>((resolve) => clock.after(delayMs, resolve))
  }
}

/** Keeps a long outage from filling the log. */
export function worthLogging(failures: number): boolean {
  return failures === 2 || failures % 60 === 0
}

/** Runs `step` on each item, starting the next whenever fewer than `width()` are under way. */
export function inWindow<Item>(
  items: readonly Item[],
  width: () => number,
  step: (item: Item) => Promise<void>,
): Promise<void> {
  return new Promise((resolve, reject) => {
    let started = 0
    let finished = 0
    function fill(): void {
      if (finished === items.length) resolve()
      while (started < items.length && started - finished < width()) {
        step(items[started++] as Item).then(
          () => {
            finished++
            fill()
          },
          (error) => {
            started = items.length
            reject(error)
          },
        )
      }
    }
    fill()
  })
}
