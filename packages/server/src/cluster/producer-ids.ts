import type { Metadata } from '@picomq/metadata'
import { repeatable } from '../util/outcomes.js'

const blockLength = 100_000

/** Kafka producer ids, reserved in blocks so that a producer can start while the database is away. */
export class ProducerIds {
  readonly #metadata: Pick<Metadata, 'execute'>
  #next = 1
  #last = 0
  #reserving: Promise<void> | undefined

  constructor(metadata: Pick<Metadata, 'execute'>) {
    this.#metadata = metadata
  }

  async next(): Promise<number> {
    while (this.#next > this.#last) await this.reserve()
    if (this.#last - this.#next < blockLength / 2) this.reserve().catch(() => {})
    return this.#next++
  }

  /** Takes a new block, in place of what is left of the old one. */
  reserve(): Promise<void> {
    this.#reserving ??= repeatable(this.#metadata.execute('nextProducerId', blockLength))
      .then((last) => {
        this.#next = last - blockLength + 1
        this.#last = last
      })
      .finally(() => {
        this.#reserving = undefined
      })
    return this.#reserving
  }
}
