import { type Clock, hasCode, type Logger, messageOf, PicoError, sleep } from '@picomq/common'
import {
  type HeadRow,
  hasCommit,
  type Journal,
  type JournalRow,
  type Metadata,
  type Need,
  type Published,
  readHead,
} from '@picomq/metadata'
import { TokenBucket } from '@picomq/s3stream'
import { endOf, type JournalObject, type JournalStore } from './journal-store.js'
import { compare } from './standing.js'

/** An object takes commits until it has this much. */
const objectBytes = 2 ** 20
const commitsPerObjectMax = 1000
const patienceMs = 10_000
const failingAfterMs = 3000
const retryDelayMs = 200

export interface PublisherHost {
  readonly metadata: Metadata
  readonly journal: JournalStore
  readonly clock: Clock
  readonly logger: Logger
  /** The least mean time between two objects. */
  readonly intervalMs: number
  /** Whether the store refuses to create a key twice. */
  readonly conditionalWrites: boolean
}

/** The bucket has commits that this node's database lacks. */
export class Parted extends PicoError {}

interface Waiter {
  readonly position: number
  readonly need: Need
  settle(error?: Error): void
}

/**
 * Copies commits from the database to the bucket. Whichever node needs one there creates the next
 * object with all that are pending, its own or not. Two databases that have parted collide on that
 * key, and the one that finds another's commits under it stops.
 */
export class Publisher implements Journal {
  readonly #host: PublisherHost
  readonly #budget: TokenBucket
  readonly #waiters = new Set<Waiter>()
  #running = false
  #stopped: Error | undefined
  #verifying: Promise<void> | undefined
  published: Published
  #failing: { cause: string; sinceMs: number } | undefined

  constructor(host: PublisherHost, published: Published) {
    this.#host = host
    this.#budget = new TokenBucket(host.clock, host.conditionalWrites ? host.intervalMs : 0)
    this.published = published
  }

  /** Why commits have not been reaching the bucket for a while, if they have not. */
  get failure(): string | undefined {
    const { cause, sinceMs = Infinity } = this.#failing ?? {}
    return this.#host.clock.monotonic() - sinceMs >= failingAfterMs ? cause : undefined
  }

  reach(position: number, need: Need, { insist }: { insist: boolean }): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.#stopped) throw this.#stopped
      const giveUp = (): void => {
        const cause = this.#failing?.cause ?? `${this.#host.journal.location} does not answer`
        waiter.settle(new PicoError('unavailable', `cannot write the journal: ${cause}`))
      }
      const cancel = insist ? undefined : this.#host.clock.after(patienceMs, giveUp)
      const waiter: Waiter = {
        position,
        need,
        settle: (error) => {
          cancel?.()
          this.#waiters.delete(waiter)
          if (error) reject(error)
          else resolve()
        },
      }
      this.#waiters.add(waiter)
      if (!this.#running) void this.#run()
    })
  }

  verify(): Promise<void> {
    const { metadata, journal } = this.#host
    this.#verifying ??= compare(metadata.peek, journal)
      .then((standing) => {
        if (standing.is !== 'current') throw this.#part(standing.reason)
      })
      .catch((cause) => Promise.reject(new PicoError('unavailable', messageOf(cause), { cause })))
      .finally(() => {
        this.#verifying = undefined
      })
    return this.#verifying
  }

  /** Commits that nobody waits for go with the next that somebody does, unless they would hold it up. */
  onHead({ position, bytes, published }: HeadRow): void {
    this.#learn(published)
    if (bytes - this.published.bytes < objectBytes || this.#running) return
    this.reach(position, 'published', { insist: true }).catch(() => {})
  }

  stop(cause?: Error): void {
    this.#stopped ??= new PicoError('unavailable', cause?.message ?? 'the node has stopped', {
      cause,
    })
    for (const waiter of this.#waiters) waiter.settle(this.#stopped)
  }

  #learn(published: Published): void {
    if (published.position > this.published.position) this.published = published
  }

  async #run(): Promise<void> {
    const { clock, logger } = this.#host
    this.#running = true
    // It goes on after all have given up, so that the node finds out when it can write again.
    for (
      let failures = 0, wanted = 0;
      !this.#stopped && (this.#waiters.size > 0 || failures > 0);
    ) {
      try {
        // Only those who came before a step's query have had their commits checked by it.
        const waiters = [...this.#waiters]
        wanted = waiters.reduce((most, { position }) => Math.max(most, position), wanted)
        await this.#step(waiters, wanted)
        this.#failing = undefined
        failures = 0
      } catch (error) {
        if (this.#stopped) break
        // A database that is away is no fault of the store's.
        if (!hasCode(error, 'unavailable'))
          this.#failing = { sinceMs: clock.monotonic(), ...this.#failing, cause: messageOf(error) }
        if (failures++ % 300 === 1) logger.warn('the journal cannot be written', { error })
        await sleep(clock, retryDelayMs)
      }
    }
    this.#running = false
  }

  async #step(waiters: readonly Waiter[], wanted: number): Promise<void> {
    const { metadata, journal, clock } = this.#host
    const release = (position: number, need?: Need): void => {
      for (const waiter of waiters)
        if (waiter.position <= position && waiter.need === (need ?? waiter.need)) waiter.settle()
    }
    const { reached, pending } = await this.#pendingUpTo(wanted)
    release(reached)
    if (!pending) return
    const waitMs = this.#budget.take()
    if (waitMs > 0) return sleep(clock, waitMs).then(() => this.#step([...this.#waiters], wanted))

    const { first } = pending
    const created = await this.#create(pending)
    if (created) release(endOf(pending).position, 'uploaded')
    // It may be another node's, or our own from an attempt that landed without a reply.
    const held = created ? pending : await journal.read(first)

    // Once an object is collected its key is free again, so success proves nothing by itself.
    const collectedBelow = await journal.collectedBelow()
    if (first < collectedBelow) {
      const { published } = await metadata.peek(readHead)
      if (published.position + 1 >= collectedBelow) return
      throw this.#part(`the bucket has moved on to commit ${collectedBelow - 1}`)
    }
    if (!held) throw new Error(`${journal.nameOf(first)} is taken, but cannot be read`)
    const end = endOf(held)
    if (!created && !(await metadata.peek((tables) => hasCommit(tables, end))))
      throw this.#part(`the bucket has another commit ${end.position}`)

    this.#learn(end)
    release(end.position)
    // Other nodes hold back what rests on these commits until the database tells them.
    if (!metadata.exclusive) metadata.execute('notePublished', null).catch(() => {})
  }

  /** How far the journal reaches, and its next object unless that is as far as `position`. */
  async #pendingUpTo(position: number): Promise<{ reached: number; pending?: JournalObject }> {
    const { metadata, conditionalWrites } = this.#host
    const known = this.published
    const [published, rows] = await metadata.peek(
      async (tables): Promise<[Published, JournalRow[]]> => {
        const { published: noted } = await readHead(tables)
        const from = noted.position > known.position ? noted : known
        if (from.position >= position) return [from, []]
        const where = {
          position: { gt: from.position },
          bytesBefore: { lt: from.bytes + objectBytes },
        }
        // Where a key can be overwritten, every node must put the same commits under it.
        const limit = conditionalWrites ? commitsPerObjectMax : 1
        return [from, await tables.journal.select(where, { orderBy: ['position'], limit })]
      },
    )
    this.#learn(published)
    const last = rows.at(-1)
    const reached = published.position
    if (reached >= position) return { reached }
    if (!last) throw this.#part(`it ends before commit ${position}`)
    const pending = {
      first: reached + 1,
      after: published.mark,
      marks: rows.map(({ mark }) => mark),
      bytes: last.bytesBefore + last.writes.length,
      lines: rows.map(({ writes }) => writes),
    }
    return { reached, pending }
  }

  async #create(object: JournalObject): Promise<boolean> {
    const { journal, conditionalWrites } = this.#host
    if (!conditionalWrites && (await journal.read(object.first))) return false
    return (await journal.create(object)) === 'created'
  }

  /** Stops the node, whose database will never agree with the bucket again. */
  #part(reason: string): PicoError {
    const { metadata, journal } = this.#host
    const error = new Parted(
      'node_fenced',
      `the metadata database does not match ${journal.location}: ${reason}. It has gone back, or another database has taken the bucket over. Start with --restore to bring it up to date`,
    )
    metadata.onFenced(error)
    this.stop(error)
    return error
  }
}
