import type { RecordInput } from '@picomq/protocol'
import type { ClientError } from '../errors.js'
import { Batch } from './batch.js'
import { Pipeline, type PipelineParts } from './pipeline.js'

export interface BatchLimits {
  readonly lingerMs: number
  readonly batchRecordsMax: number
  readonly batchBytesMax: number
}

/** Where a record is, within its producer. */
export interface Ticket {
  readonly batch: Batch
  readonly index: number
}

/** Gathers the records for one partition into batches. */
export class Lane {
  readonly #pipeline: Pipeline
  readonly #limits: BatchLimits
  /** Runs while the newest batch waits for more records. */
  #linger: ReturnType<typeof setTimeout> | undefined

  constructor(limits: BatchLimits, parts: Omit<PipelineParts, 'isDue'>) {
    this.#limits = limits
    this.#pipeline = new Pipeline({
      ...parts,
      isDue: () => this.#linger === undefined,
      onDone: (batch) => {
        if (this.#pipeline.queue.length === 0) clearTimeout(this.#linger)
        parts.onDone(batch)
      },
    })
  }

  get failure(): ClientError | undefined {
    return this.#pipeline.failure
  }

  add(record: RecordInput, size: number): Ticket {
    const { batchRecordsMax, batchBytesMax } = this.#limits
    const batch = this.#batchFor(size)
    const index = batch.records.push(record) - 1
    batch.bytes += size
    batch.sealed = index + 1 >= batchRecordsMax || batch.bytes >= batchBytesMax
    this.#pipeline.pump()
    return { batch, index }
  }

  /** Sends what lingers, and resolves when all of it is stored or has failed. */
  async flush(): Promise<void> {
    const newest = this.#pipeline.queue.at(-1)
    this.#stopLingering()
    await newest?.stored.catch(() => {})
  }

  #batchFor(size: number): Batch {
    const newest = this.#pipeline.queue.at(-1)
    if (newest && !newest.sealed && newest.bytes + size <= this.#limits.batchBytesMax) return newest
    if (newest) newest.sealed = true
    const batch = new Batch()
    this.#pipeline.queue.push(batch)
    clearTimeout(this.#linger)
    this.#linger = setTimeout(() => this.#stopLingering(), this.#limits.lingerMs)
    return batch
  }

  #stopLingering(): void {
    clearTimeout(this.#linger)
    this.#linger = undefined
    this.#pipeline.pump()
  }
}
