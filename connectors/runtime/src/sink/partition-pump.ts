import type { Page, StreamRecord } from '@picomq/client'
import { FatalError, pause, TransientError } from '@picomq/connector-sdk'
import type { Run } from '../running/run.js'
import type { Range } from '../state/connector-state.js'
import { isKind } from '../topics/client.js'
import { shownName } from '../topics/names.js'
import { Backlog, type Limits, weightOf } from './backlog.js'
import type { Budget, Holder } from './budget.js'
import type { Place } from './place.js'
import { Wakeup } from './wakeup.js'

export interface PumpParts {
  readonly place: Place
  readonly limits: Limits
  readonly budget: Budget
  readonly position: string
  readonly begun: Range | undefined
  /** Go on past records that were removed before they were read. */
  readonly skipsLost: boolean
  write(records: readonly StreamRecord[], signal: AbortSignal): Promise<void>
  commit(position: string, signal: AbortSignal): Promise<void>
  /** Detaches the pump if its position no longer stands. */
  confirm(signal: AbortSignal): Promise<void>
}

const pageRecordsMax = 10_000
const missingPauseMs = 1000

/** Moves one partition into a sink: it reads the next batch while the last is being written. */
export class PartitionPump implements Holder {
  readonly place: Place
  /** Never rejects: a failure ends the run. */
  readonly done: Promise<void>
  readonly #run: Run
  readonly #parts: PumpParts
  readonly #backlog: Backlog
  readonly #changed = new Wakeup()
  readonly #reading = new AbortController()
  readonly #writing = new AbortController()
  readonly #committing = new AbortController()
  #lastCommit: Promise<void> = Promise.resolve()
  #hurried = false
  /** The partition holds records that have not been read. */
  #behind = false
  /** Ends the run, once the records in hand are written: they may exist nowhere else by now. */
  #loss: FatalError | undefined

  constructor(run: Run, parts: PumpParts) {
    this.#run = run
    this.#parts = parts
    this.place = parts.place
    this.#backlog = new Backlog(parts.limits, parts.begun)
    parts.budget.holders.add(this)
    const guard = (loop: Promise<void>, { signal }: AbortController): Promise<void> =>
      loop.catch((error) => (signal.aborted ? undefined : run.fail(error)))
    this.done = Promise.all([
      guard(this.#readAll(), this.#reading).finally(() => this.finish()),
      guard(this.#writeAll(), this.#writing).finally(() => this.abort()),
    ]).then(() => {
      parts.budget.holders.delete(this)
      parts.budget.add(-this.#backlog.weight)
      if (this.#loss) run.fail(this.#loss)
    })
  }

  get waitingBytes(): number {
    return this.#backlog.incomplete ? 0 : this.#backlog.weight
  }

  hurry(): void {
    this.#hurried = true
    this.wake()
  }

  wake(): void {
    this.#changed.wake()
  }

  /** Reads no more, and writes what it holds. */
  finish(): void {
    this.#reading.abort()
    this.wake()
  }

  abort(): void {
    this.#writing.abort()
    this.#committing.abort()
    this.finish()
  }

  /** Writes what it holds, and neither reads nor commits any more. */
  detach(): void {
    this.#backlog.abandonReplay()
    this.#committing.abort()
    this.finish()
  }

  /** The topic is gone. Writes what it holds, and resolves once it can commit no more. */
  async retire(): Promise<void> {
    if (this.#behind) this.#lose('the topic was deleted before all of it was read')
    this.detach()
    await this.#lastCommit.catch(() => {})
  }

  #lose(what: string): void {
    const message = `${shownName(this.place.topic)}, partition ${this.place.partition}: ${what}`
    if (this.#parts.skipsLost) {
      this.#run.report(message)
      this.#run.log.error(message)
      return
    }
    this.#loss ??= new FatalError(`${message}; set skip_lost_records to go on without them`)
    this.#backlog.abandonReplay()
    this.finish()
  }

  async #readAll(): Promise<void> {
    const { budget } = this.#parts
    const { signal } = this.#reading
    const backlog = this.#backlog
    let { position } = this.#parts
    while (!signal.aborted) {
      // A replay cannot be written until it is whole, so it must not wait for room.
      if (backlog.full || !(backlog.incomplete || budget.admits(this))) {
        await this.#changed.next()
        continue
      }
      const paid: number = this.#behind ? budget.pageBytes : 0
      budget.add(paid)
      let attempts = 0
      const read = async (): Promise<Page> => {
        // The node that answers after a failure may be a restored one.
        if (attempts++ > 0) await this.#parts.confirm(signal)
        return this.#read(position, paid || budget.idlePageBytes)
      }
      const page = await this.#run.persist(read, signal).finally(() => budget.add(-paid))
      backlog.push(page.records)
      if (page.upToDate && backlog.incomplete && !backlog.empty) backlog.abandonReplay()
      budget.add(weightOf(page.records))
      this.#run.meter.count('consumed', page.records.length)
      this.wake()
      this.#behind = !page.upToDate
      if (page.closed) return
      position = page.next
    }
  }

  async #read(position: string, bytes: number): Promise<Page> {
    const { topic, topicId, partition } = this.place
    const { signal } = this.#reading
    const count = Math.min(this.#parts.limits.records, pageRecordsMax)
    const options = { partition, topicId, count, bytes, live: true, keepAlive: false, signal }
    const nothingUpTo = (next: string): Page => ({
      records: [],
      next,
      topicId,
      upToDate: !this.#behind,
      closed: false,
    })
    try {
      return await this.#run.pico.stream(topic).read(position, options)
    } catch (error) {
      if (isKind(error, 'not_found', 'conflict')) {
        // Discovery ends the pump of a deleted topic. A proxy that has lost its route says 404 too.
        if (this.waitingBytes > 0) this.hurry()
        await pause(missingPauseMs, signal)
        return nothingUpTo(position)
      }
      // The node has been restored, as the next attempt will find.
      if (isKind(error, 'bad_request') && Number(error.next) < Number(position)) {
        throw new TransientError(error.message, { cause: error })
      }
      if (!isKind(error, 'trimmed') || error.start === undefined) throw error
      this.#lose(`offsets ${position} to ${Number(error.start) - 1} were trimmed unread`)
      return nothingUpTo(error.start)
    }
  }

  async #commit(position: string): Promise<void> {
    const { signal } = this.#committing
    try {
      await this.#parts.commit(position, signal)
    } catch (error) {
      if (!signal.aborted) throw error
    }
  }

  async #writeAll(): Promise<void> {
    const { signal } = this.#writing
    const backlog = this.#backlog
    while (!signal.aborted) {
      const ending = this.#reading.signal.aborted
      if (ending && (backlog.empty || backlog.incomplete)) return
      const waitMs = ending || (this.#hurried && !backlog.empty) ? 0 : backlog.dueInMs
      if (waitMs > 0) {
        await this.#changed.next(waitMs)
        continue
      }
      const records = backlog.take()
      this.#hurried = false
      this.wake()
      try {
        await this.#parts.write(records, signal)
        this.#lastCommit = this.#commit(records.at(-1)?.next as string)
        await this.#lastCommit
      } finally {
        this.#parts.budget.add(-weightOf(records))
      }
    }
  }
}
