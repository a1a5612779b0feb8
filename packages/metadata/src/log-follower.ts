import type { Clock } from '@picomq/common'
import type { Commit, MetadataBackend } from './backend.js'
import type { Change } from './rows.js'

/** Notifications can be lost, so the log is also polled. */
const pollIntervalMs = 500
const rowsPerRead = 1000

/** A change, or word that some were trimmed from the log unseen, so that any cache may be stale. */
export type Notice = Change | { readonly kind: 'missed' }

/** Tells listeners what commits have changed, here and on other nodes. A change may come twice. */
export class LogFollower {
  readonly #backend: MetadataBackend
  readonly #clock: Clock
  readonly #listeners = new Set<(notice: Notice) => void>()
  #reading = false
  #behind = false
  #cancelPoll = (): void => {}
  #stopped = false
  /** Every change up to here has been told. */
  position: number

  constructor(backend: MetadataBackend, clock: Clock, position: number) {
    this.#backend = backend
    this.#clock = clock
    this.position = position
    if (backend.exclusive) return
    backend.listen(() => void this.#catchUp())
    void this.#catchUp()
  }

  onChange(listener: (notice: Notice) => void): () => void {
    this.#listeners.add(listener)
    return () => void this.#listeners.delete(listener)
  }

  /** Tells at once of this node's own commit, which has taken a position if the head has its mark. */
  committed({ changes, head }: Commit, mark: string): void {
    const missed = head.position > this.position + (head.mark === mark ? 1 : 0)
    if (!missed || this.#backend.exclusive) this.position = Math.max(this.position, head.position)
    if (missed && this.#backend.exclusive) this.#tell([{ kind: 'missed' }])
    this.#tell(changes)
  }

  stop(): void {
    this.#stopped = true
    this.#cancelPoll()
  }

  #tell(notices: readonly Notice[]): void {
    for (const notice of notices) for (const listener of this.#listeners) listener(notice)
  }

  async #catchUp(): Promise<void> {
    this.#behind = true
    if (this.#reading) return
    this.#reading = true
    this.#cancelPoll()
    while (this.#behind && !this.#stopped) {
      this.#behind = false
      // Whoever needs the database reports its failure. The next poll tries again.
      await this.#readOn().catch(() => {})
    }
    this.#reading = false
    if (!this.#stopped) this.#cancelPoll = this.#clock.after(pollIntervalMs, () => this.#catchUp())
  }

  async #readOn(): Promise<void> {
    const from = this.position
    const rows = await this.#backend.read(({ log }) =>
      log.select({ position: { gt: from } }, { orderBy: ['position'], limit: rowsPerRead }),
    )
    if (this.#stopped) return
    if (rows[0] && rows[0].position > from + 1) this.#tell([{ kind: 'missed' }])
    for (const { changes } of rows) this.#tell(changes)
    this.position = Math.max(this.position, rows.at(-1)?.position ?? 0)
    if (rows.length === rowsPerRead) this.#behind = true
  }
}
