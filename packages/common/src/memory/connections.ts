import type { Logger } from '../logger.js'
import type { Ledger } from './share.js'

/** About what a socket, its parser and a live read hold. */
export const connectionBytes = 20 * 1024
const warnIntervalMs = 10_000

interface Closing {
  once(event: 'close', listener: () => void): unknown
}

/** Counts the sockets of several listeners, which share the process's descriptors and memory. */
export class Connections {
  readonly max: number
  readonly #ledger: Ledger
  readonly #warn: () => void
  count = 0

  /** `remedy` says what to raise for more. */
  constructor(ledger: Ledger, { max, remedy }: { max: number; remedy: string }, logger: Logger) {
    let quietUntilMs = -Infinity
    this.max = max
    this.#ledger = ledger
    this.#warn = () => {
      if (ledger.clock.monotonic() < quietUntilMs) return
      quietUntilMs = ledger.clock.monotonic() + warnIntervalMs
      logger.warn(`refusing connections, since there may be only ${max}: ${remedy}`)
    }
  }

  /** Counts the socket until it closes. Gives `false` if there is no room for it. */
  admit(socket: Closing): boolean {
    if (!this.#below(this.max)) return false
    this.#add(1)
    socket.once('close', () => this.#add(-1))
    return true
  }

  /** Live reads stay for long, so they leave the last eighth to requests that come and go. */
  admitsLiveRead(): boolean {
    return this.#below(this.max * 0.875 + 1)
  }

  #below(limit: number): boolean {
    if (this.count >= limit) this.#warn()
    return this.count < limit
  }

  #add(count: number): void {
    this.count += count
    this.#ledger.note(count * connectionBytes)
  }
}
