import type { EngineOptions } from '../options.js'
import type { Surroundings } from '../surroundings.js'
import { sealedError } from './wal.js'
import type { WalWriter } from './writer.js'

/**
 * Lets an incarnation say where its streams end. A takeover waits `readLeaseMs` between the seal and
 * freeing the streams, so for that long after a moment without a seal, nobody else can have added to
 * them. Every WAL write that lands proves such a moment. Otherwise the WAL is asked, on demand.
 */
export class ReadLease {
  readonly #world: Surroundings
  readonly #leaseMs: number
  readonly #writer: WalWriter
  readonly #incarnation: string
  readonly #onSealed: (error: Error) => void
  #unsealedAtMs = Number.NEGATIVE_INFINITY
  #probe: { readonly sentAtMs: number; readonly done: Promise<void> } | undefined

  constructor(
    world: Surroundings,
    { readLeaseMs }: EngineOptions,
    run: { incarnation: string; writer: WalWriter; onSealed: (error: Error) => void },
  ) {
    this.#world = world
    this.#leaseMs = readLeaseMs
    this.#writer = run.writer
    this.#incarnation = run.incarnation
    this.#onSealed = run.onSealed
  }

  /** Gives a promise unless the lease holds now. */
  confirm(): Promise<void> | undefined {
    const nowMs = this.#world.clock.monotonic()
    const ageMs = nowMs - Math.max(this.#unsealedAtMs, this.#writer.unsealedAtMs)
    if (ageMs >= this.#leaseMs) return this.#renew(nowMs)
    if (ageMs < this.#leaseMs / 2) return undefined
    // Steady readers then never wait. A write in flight renews the lease by itself.
    const { from, below } = this.#writer.inFlight
    if (from === below) this.#renew(nowMs).catch(() => {})
    return undefined
  }

  #renew(nowMs: number): Promise<void> {
    // A probe vouches only for those who asked within a lease of when it was sent.
    if (!this.#probe || nowMs - this.#probe.sentAtMs >= this.#leaseMs) {
      this.#probe = { sentAtMs: nowMs, done: this.#ask(nowMs) }
    }
    return this.#probe.done
  }

  async #ask(sentAtMs: number): Promise<void> {
    try {
      if (await this.#world.wal.isSealed(this.#incarnation, this.#writer.inFlight)) {
        this.#onSealed(sealedError())
        throw sealedError()
      }
      this.#unsealedAtMs = Math.max(this.#unsealedAtMs, sentAtMs)
    } finally {
      if (this.#probe?.sentAtMs === sentAtMs) this.#probe = undefined
    }
  }
}
