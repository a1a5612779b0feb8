import { FatalError, type Rejection, type SinkBatch } from '@picomq/connector-sdk'

/**
 * Tells a target that refuses everything, as with a bad API key, from records that are bad. It
 * counts the records of wholly refused batches in a row: in each partition, since one table among
 * many may be at fault, and in the whole sink, since each topic may hold only a few.
 */
export class RejectionRun {
  readonly #limit: number
  readonly #counts = new Map<string, number>()

  /** A `limit` of 0 is none. */
  constructor(limit: number) {
    this.#limit = limit || Infinity
  }

  /** Throws at the limit, so that the batch is neither dead-lettered nor committed. */
  note({ topic, partition, records }: SinkBatch, rejected: readonly Rejection[]): void {
    for (const scope of ['', `${partition} ${topic}`]) {
      if (rejected.length < records.length) {
        this.#counts.delete(scope)
        continue
      }
      const count = (this.#counts.get(scope) ?? 0) + records.length
      this.#counts.set(scope, count)
      if (count < this.#limit) continue
      throw new FatalError(
        `${count} records in a row were rejected, so the target is likely at fault; if the ` +
          `records are, raise max_rejections_in_a_row. The last, of ${topic}: ${rejected.at(-1)?.reason}`,
      )
    }
  }
}
