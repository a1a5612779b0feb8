import type { Account, Share } from './share.js'

/** One user's hold on a shared value. */
export interface Use<Value> {
  readonly value: Promise<Value>
  /** Whether its room was there at once. */
  readonly charged: boolean
  /** If this was the last user, the value stays for `lingerMs`, or until its room is needed. */
  leave(lingerMs?: number): void
}

interface Entry<Value> {
  readonly account: Account
  readonly value: Promise<Value>
  users: number
}

/** Values that are made and charged once, however many use them at a time. */
export class SharedValues<Value> {
  readonly #share: Share
  readonly #entries = new Map<string, Entry<Value>>()
  /** Those with no user, oldest first, each with a function that drops it. */
  readonly #lingering = new Map<Entry<Value>, { cancel(): void; drop(): void }>()

  constructor(share: Share) {
    const { reclaim } = share
    this.#share = share
    share.reclaim = () => {
      const [oldest] = this.#lingering.values()
      oldest?.drop()
      return oldest !== undefined || reclaim()
    }
  }

  /** `make` charges the account that it is given. */
  use(key: string, make: (account: Account) => Promise<Value>): Use<Value> {
    const entry = this.#entries.get(key) ?? this.#make(key, make)
    entry.users++
    this.#stopLingering(entry)
    const drop = (): void => {
      this.#stopLingering(entry)
      if (this.#entries.get(key) === entry) this.#entries.delete(key)
      entry.account.close()
    }
    const leave = (lingerMs = 0): void => {
      if (--entry.users > 0) return
      if (lingerMs === 0 || this.#share.contended) drop()
      else
        this.#lingering.set(entry, { drop, cancel: this.#share.ledger.clock.after(lingerMs, drop) })
    }
    return { value: entry.value, charged: entry.account.bytes > 0, leave }
  }

  #make(key: string, make: (account: Account) => Promise<Value>): Entry<Value> {
    const account = this.#share.open()
    const entry = { account, value: make(account), users: 0 }
    this.#entries.set(key, entry)
    entry.value.catch(() => this.#entries.get(key) === entry && this.#entries.delete(key))
    return entry
  }

  #stopLingering(entry: Entry<Value>): void {
    this.#lingering.get(entry)?.cancel()
    this.#lingering.delete(entry)
  }
}
