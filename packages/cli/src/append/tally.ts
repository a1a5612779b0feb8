import { ClientError, type Pending } from '@picomq/client'
import { messageOf } from '@picomq/common'
import { plural } from '../progress.js'

/** What became of the lines that went to a producer, which settles each partition's in order. */
export class Tally {
  stored = 0
  #lastStoredLine = 0
  #inDoubt = 0
  readonly #failedLines: number[] = []
  #unsettled = 0
  #onSettled: (() => void) | undefined
  readonly #onFailure: () => void

  constructor(onFailure: () => void) {
    this.#onFailure = onFailure
  }

  watch(line: number, pending: Pending): void {
    this.#unsettled++
    pending.durable().then(
      () => {
        this.stored++
        this.#lastStoredLine = Math.max(this.#lastStoredLine, line)
        this.#settle()
      },
      (error: ClientError) => {
        if (error.outcomeUnknown) this.#inDoubt++
        if (this.#failedLines.push(line) === 1) this.#onFailure()
        this.#settle()
      },
    )
  }

  async settled(): Promise<void> {
    if (this.#unsettled === 0) return
    await new Promise<void>((resolve) => {
      this.#onSettled = resolve
    })
  }

  /** The cause of a failure, with what is stored and where to go on from. */
  async explain(error: unknown, noun: string): Promise<Error> {
    await this.settled()
    const { recordIndex, kind } =
      error instanceof ClientError ? error : ({} as Partial<ClientError>)
    const line = recordIndex === undefined ? undefined : this.#failedLines[recordIndex]
    // The node counts within one request, which means nothing to someone with a file.
    const cause = messageOf(error).replace(/\brecord \d+/, line ? `line ${line}` : '$&')
    const facts = [line && !cause.includes(`line ${line}`) ? `line ${line}: ${cause}` : cause]
    const firstFailed = this.#failedLines.reduce((left, right) => Math.min(left, right), Infinity)
    const last = this.#lastStoredLine
    const extent =
      firstFailed < last
        ? `: all before line ${firstFailed}, and those for other partitions up to line ${last}`
        : `, up to line ${last}`
    facts.push(`${plural(this.stored, noun)} stored${this.stored > 0 ? extent : ''}`)
    if (this.#inDoubt > 0) facts.push(`the next ${this.#inDoubt} may be stored too`)
    return Object.assign(new Error(facts.join('; '), { cause: error }), { kind })
  }

  #settle(): void {
    if (--this.#unsettled === 0) this.#onSettled?.()
  }
}
