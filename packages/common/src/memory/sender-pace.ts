import type { Account } from './share.js'

/** Each rate is in bytes a second, and is measured over so many checks. */
const usual = { rate: 1024, checks: 20 }
/** For one who holds memory that others wait for. */
const urgent = { rate: 512 * 1024, checks: 3 }

export const paceCheckIntervalMs = 1000

/**
 * Judges whether a request is arriving fast enough. It counts checks rather than time, so neither a
 * stalled event loop nor a pause that the node asked for is held against the sender.
 */
export class SenderPace {
  /** The bytes that came before each of the last checks, newest first. */
  #history: number[] = []
  #bytes = 0

  add(bytes: number): void {
    this.#bytes += bytes
  }

  /** A new request begins. */
  reset(): void {
    if (this.#history.length > 0) this.#history = []
    this.#bytes = 0
  }

  /** Call it each second for which the node was ready to read. Gives the fault, if there is one. */
  check({ inTheWay }: Account): string | undefined {
    this.#history = [this.#bytes, ...this.#history.slice(0, usual.checks - 1)]
    this.#bytes = 0
    const { rate, checks } = inTheWay ? urgent : usual
    const recent = this.#history.slice(0, checks)
    const sum = recent.reduce((sum, bytes) => sum + bytes)
    if (recent.length < checks || sum >= rate * checks) return undefined
    const why = rate === urgent.rate ? ', while others waited for memory' : ''
    return `came at less than ${rate / 1024} KiB/s for ${checks} s${why}`
  }
}
