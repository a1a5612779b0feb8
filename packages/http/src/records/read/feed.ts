import type { PartitionReader } from '@picomq/server'

/** What the live readers of one partition share: one subscription, and the reads under way. */
export class Feed {
  readonly #wakers = new Set<() => void>()
  readonly #underWay = new Map<string, Promise<unknown>>()
  readonly #end: () => void
  #waking = false

  constructor(reader: PartitionReader, onDeserted: () => void) {
    const unfollow = reader.follow(() => this.#changed())
    this.#end = () => {
      unfollow()
      onDeserted()
    }
  }

  follow(wake: () => void): () => void {
    this.#wakers.add(wake)
    return () => {
      if (this.#wakers.delete(wake) && this.#wakers.size === 0) this.#end()
    }
  }

  /** Readers that ask for one `key` at the same time get the same result, built once. */
  share<T>(key: string, build: () => Promise<T>): Promise<T> {
    const known = this.#underWay.get(key)
    if (known) return known as Promise<T>
    const result = build()
    const forget = (): void => {
      if (this.#underWay.get(key) === result) this.#underWay.delete(key)
    }
    this.#underWay.set(key, result)
    result.then(forget, forget)
    return result
  }

  #changed(): void {
    // A read that began before this change would tell a reader that joins it a stale tail.
    if (this.#underWay.size > 0) this.#underWay.clear()
    if (this.#waking) return
    this.#waking = true
    setImmediate(() => {
      this.#waking = false
      for (const wake of this.#wakers) wake()
    })
  }
}
