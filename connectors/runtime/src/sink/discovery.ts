import pLimit from 'p-limit'
import type { SinkBlock } from '../config/definition-schema.js'
import type { Run } from '../running/run.js'
import { findTopic } from '../topics/client.js'

export interface Found {
  readonly name: string
  readonly id: string
  readonly partitions: number
  /** The first block that names or matches it. */
  readonly block: SinkBlock
}

export const scanIntervalMs = 2000

/** Finds the topics that a sink's blocks select. Its callers share one scan for each interval. */
export class Discovery {
  readonly #run: Run
  #latest: Promise<Map<string, Found>> | undefined
  #staleAtMs = 0

  constructor(run: Run) {
    this.#run = run
  }

  /** By name. With `fresh`, the scan starts now. */
  topics({ fresh = false } = {}): Promise<Map<string, Found>> {
    if (this.#latest && !fresh && performance.now() < this.#staleAtMs) return this.#latest
    this.#staleAtMs = Infinity
    this.#latest = this.#scan().finally(() => {
      this.#staleAtMs = performance.now() + 1.5 * scanIntervalMs
    })
    return this.#latest
  }

  async #scan(): Promise<Map<string, Found>> {
    const { pico, plan, isDeadLetterTopic, dismissed: signal } = this.#run
    const found = new Map<string, Found>()
    const inTurn = pLimit(16)
    for (const block of plan.definition.topics as SinkBlock[]) {
      const topics: (Omit<Found, 'block'> | undefined)[] = await Promise.all(
        block.topics.map((name) => inTurn(() => findTopic(pico, name, signal))),
      )
      const { pattern } = block
      for (let startAfter: string | null | undefined; pattern && startAfter !== null; ) {
        const page = await pico.list({ prefix: pattern.prefix, limit: 1000, startAfter, signal })
        topics.push(
          ...page.items.filter(({ name }) => pattern.matches(name) && !isDeadLetterTopic(name)),
        )
        startAfter = page.next
      }
      for (const topic of topics) {
        if (!topic || found.has(topic.name)) continue
        const { name, id, partitions } = topic
        found.set(name, { name, id, partitions, block })
      }
    }
    return found
  }
}
