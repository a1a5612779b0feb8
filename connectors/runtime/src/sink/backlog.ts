import type { StreamRecord } from '@picomq/client'
import { recordBytes } from '@picomq/protocol'
import type { Range } from '../state/connector-state.js'

export interface Limits {
  readonly records: number
  readonly bytes: number
  readonly ageMs: number
}

/** About what a record's objects take, so that tiny records count against the budget too. */
const overheadBytes = 256

export function weightOf(records: readonly StreamRecord[]): number {
  return records.reduce((sum, record) => sum + recordBytes(record) + overheadBytes, 0)
}

/** The records of one partition that wait to be written, and the rule that cuts them into batches. */
export class Backlog {
  readonly #limits: Limits
  readonly #records: StreamRecord[] = []
  #bytes = 0
  #since = 0
  #pushedAt = 0
  /** A batch that was begun before a crash. If reading starts inside it, it must end as it did. */
  #replay: Range | undefined

  constructor(limits: Limits, begun: Range | undefined) {
    this.#limits = limits
    this.#replay = begun
  }

  get empty(): boolean {
    return this.#records.length === 0
  }

  get weight(): number {
    return this.#bytes + this.#records.length * overheadBytes
  }

  /** A replay is not whole yet, and may not be written in part. */
  get incomplete(): boolean {
    const last = this.#replay?.[1]
    return last !== undefined && Number(this.#records.at(-1)?.position ?? -1) < last
  }

  get full(): boolean {
    if (this.#replay) return !this.incomplete
    return this.#records.length >= this.#limits.records || this.#bytes >= this.#limits.bytes
  }

  /** How long until a batch is due by its size or age. */
  get dueInMs(): number {
    if (this.empty || this.incomplete) return Infinity
    return this.full ? 0 : this.#since + this.#limits.ageMs - performance.now()
  }

  /** The partition ends inside the replay, as after a restore of the node. */
  abandonReplay(): void {
    this.#replay = undefined
  }

  push(records: readonly StreamRecord[]): void {
    if (records.length === 0) return
    this.#pushedAt = performance.now()
    if (this.empty) this.#since = this.#pushedAt
    if (this.empty && this.#replay) {
      const [start, [first, last]] = [Number(records[0]?.position), this.#replay]
      // It was committed or trimmed, or the group has been moved back.
      if (start < first || start > last) this.#replay = undefined
    }
    for (const record of records) {
      this.#records.push(record)
      this.#bytes += recordBytes(record)
    }
  }

  take(): StreamRecord[] {
    const last = this.#replay?.[1]
    this.#replay = undefined
    let [count, bytes] = [0, 0]
    for (const record of this.#records) {
      const fits =
        last === undefined
          ? count < this.#limits.records && bytes + recordBytes(record) <= this.#limits.bytes
          : Number(record.position) <= last
      if (count > 0 && !fits) break
      count++
      bytes += recordBytes(record)
    }
    this.#bytes -= bytes
    // What is left came with the last page, which filled the batch.
    this.#since = this.#pushedAt
    return this.#records.splice(0, count)
  }
}
