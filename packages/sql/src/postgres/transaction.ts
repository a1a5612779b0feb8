import { PicoError } from '@picomq/common'
import type { Session, TransactionKind } from '@picomq/postgres'
import type { Query } from '../queries.js'
import type { Executor } from '../tables.js'

/** Keeps the wait for a batch's one answer far below the session's deadline. */
const batchMax = 500

interface Pending extends Query {
  resolve(rows: unknown[][]): void
  reject(error: unknown): void
}

/** An open transaction. Statements that are made together travel, and are answered, together. */
export class Transaction implements Executor {
  readonly #session: Session
  #begin: TransactionKind | undefined
  #unsent: Pending[] = []
  #ended = false
  #failure: unknown

  /** With `begin`, the first statements open it. */
  constructor(session: Session, begin?: TransactionKind) {
    this.#session = session
    this.#begin = begin
  }

  rows({ text, values }: Query): Promise<unknown[][]> {
    return new Promise((resolve, reject) => {
      if (this.#ended) throw new PicoError('internal', 'the transaction has ended')
      const count = this.#unsent.push({ text, values, resolve, reject })
      if (count === 1) process.nextTick(() => this.#send())
      else if (count === batchMax) void this.#send()
    })
  }

  run(query: Query): Promise<unknown> {
    return this.rows(query)
  }

  async commit(lastQuery: Query | undefined): Promise<void> {
    const sent = [lastQuery && this.run(lastQuery), this.run({ text: 'commit', values: [] })]
    this.#ended = true
    await Promise.all(sent)
    // The server answers the commit of an aborted transaction without an error.
    if (this.#failure) throw this.#failure
  }

  rollBack(): void {
    this.#ended = true
    // Sent any later, they would run outside the transaction.
    void this.#send()
    if (!this.#begin) this.#session.rollBack()
  }

  async #send(): Promise<void> {
    const batch = this.#unsent
    if (batch.length === 0) return
    this.#unsent = []
    const begin = this.#begin
    this.#begin = undefined
    try {
      const results = await this.#session.batch(batch, begin)
      for (const [index, rows] of results.entries()) batch[index]?.resolve(rows)
    } catch (error) {
      // The statements after a failed one only report that the transaction is aborted.
      this.#failure ??= error
      for (const { reject } of batch) reject(this.#failure)
    }
  }
}
