import type { Clock, Logger } from '@picomq/common'

/** A smaller change is followed at once. */
const jumpMinMs = 1000
/** How long the system's clock must keep to a new time before the node believes it. */
const believeAfterMs = 10 * 60_000
/** How long a node doubts a clock that it finds far from where the cluster left off. */
const doubtMs = 30_000

/**
 * The system's time without its jumps, which would expire topics, trim records and stamp appends.
 * While the system's clock is away, time goes on by the monotonic one.
 */
export class SteadyClock implements Clock {
  readonly #base: Clock
  readonly #logger: Logger
  readonly #suspendedMs: () => number
  /** The time, less the monotonic clock. */
  #offsetMs: number
  #earlierOffsetMs: number | undefined
  #adoptedAtMs: number
  #suspendedBeforeMs: number
  #jump: { offsetMs: number; sinceMs: number } | undefined
  #doubtUntilMs = -Infinity

  /** `uptimeMs` also counts while the machine is suspended, which the monotonic clock does not. */
  constructor({
    clock,
    logger,
    uptimeMs,
  }: { clock: Clock; logger: Logger; uptimeMs?: () => number }) {
    this.#base = clock
    this.#logger = logger
    this.#suspendedMs = () => (uptimeMs ? uptimeMs() - clock.monotonic() : 0)
    this.#suspendedBeforeMs = this.#suspendedMs()
    this.#adoptedAtMs = clock.monotonic()
    this.#offsetMs = clock.now() - this.#adoptedAtMs
  }

  readonly monotonic: Clock['monotonic'] = () => this.#base.monotonic()
  readonly after: Clock['after'] = (delayMs, task) => this.#base.after(delayMs, task)
  readonly defer: Clock['defer'] = (task) => this.#base.defer(task)

  /** While this holds, nothing may be deleted for its age. */
  get doubted(): boolean {
    return this.monotonic() < this.#doubtUntilMs
  }

  /** A long stop looks just like a wrong clock at boot, which is usually set within seconds. */
  compareWith(lastKnownMs: number | undefined): void {
    if (lastKnownMs && Math.abs(this.now() - lastKnownMs) > believeAfterMs)
      this.#doubtUntilMs = this.monotonic() + doubtMs
  }

  now(): number {
    const systemMs = this.#base.now()
    const monotonicMs = this.#base.monotonic()
    const offsetMs = systemMs - monotonicMs
    if (!near(offsetMs, this.#offsetMs) && !this.#believe(offsetMs, monotonicMs)) {
      return Math.floor(monotonicMs + this.#offsetMs)
    }
    this.#offsetMs = offsetMs
    this.#jump = undefined
    return systemMs
  }

  #believe(offsetMs: number, monotonicMs: number): boolean {
    if (!this.#jump || !near(offsetMs, this.#jump.offsetMs)) {
      const suspendedMs = this.#suspendedMs() - this.#suspendedBeforeMs
      this.#suspendedBeforeMs += suspendedMs
      if (suspendedMs > jumpMinMs) this.#offsetMs += suspendedMs
      if (near(offsetMs, this.#offsetMs)) return true
      this.#jump = { offsetMs, sinceMs: monotonicMs }
      const byMs = Math.round(offsetMs - this.#offsetMs)
      this.#logger.warn('the system clock has jumped, and is not followed until it stays there', {
        byMs,
      })
    }
    const { sinceMs } = this.#jump
    // The time that the node started with is no more credible than it has lasted.
    const backward = offsetMs < this.#offsetMs
    const waitMs = backward ? Math.min(believeAfterMs, sinceMs - this.#adoptedAtMs) : believeAfterMs
    const returns = !backward && near(offsetMs, this.#earlierOffsetMs ?? Infinity)
    if (!this.doubted && !returns && monotonicMs - sinceMs < waitMs) return false
    this.#earlierOffsetMs = backward && !this.doubted ? this.#offsetMs : undefined
    this.#adoptedAtMs = sinceMs
    this.#logger.warn('the node now follows the system clock again')
    return true
  }
}

function near(aMs: number, bMs: number): boolean {
  return Math.abs(aMs - bMs) <= jumpMinMs
}
