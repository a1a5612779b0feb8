import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { ClientError, type Connection, type Stream } from '@picomq/client'
import { Ledger } from './ledger.js'
import { type Figures, Meter } from './meter.js'
import type { Report } from './report.js'

/** Topics that a killed run leaves behind expire after this long. */
const leftoverTtlSeconds = 3600
const napMaxMs = 100

export interface Plan {
  readonly recordBytes: number
  readonly inFlight: number
  readonly batchRecords: number
  readonly durationSeconds: number
  readonly warmupSeconds: number
  readonly targetMiBPerSecond: number | undefined
  readonly streams: number
  readonly partitions: number
  readonly read: boolean
  readonly keep: boolean
}

export class Run {
  readonly #plan: Plan
  /** For each connection, a handle on each topic. */
  readonly #writers: Stream[][]
  readonly #topics: Stream[]
  readonly #ledger: Ledger
  /** Durable Streams joins the records of a request, so only their bytes can be compared. */
  readonly #positioned: boolean
  #total = new Meter(0)
  #interval = new Meter(performance.now())
  #startMs = 0
  #endMs = Number.POSITIVE_INFINITY
  #requests = 0
  #errors = 0
  #firstError: string | null = null

  /** Reads have their own connection, so that they do not queue behind appends. */
  constructor(plan: Plan, writers: readonly Connection[], reader: Connection) {
    const prefix = `/bench/${randomUUID().slice(0, 8)}`
    const names = Array.from({ length: plan.streams }, (_, index) => `${prefix}/${index}`)
    this.#plan = plan
    this.#writers = writers.map((connection) => names.map((name) => connection.stream(name)))
    this.#topics = names.map((name) => reader.stream(name))
    this.#ledger = new Ledger(plan.recordBytes)
    this.#positioned = reader.protocol === 'pico'
  }

  async start(): Promise<Report> {
    const { keep, partitions } = this.#plan
    const created: Stream[] = []
    try {
      for (const topic of this.#topics) {
        await topic.create({ partitions, ttlSeconds: keep ? undefined : leftoverTtlSeconds })
        created.push(topic)
      }
      return await this.#measure()
    } finally {
      this.stop()
      if (!keep) await Promise.allSettled(created.map((topic) => topic.delete()))
    }
  }

  stop(): void {
    this.#endMs = Math.min(this.#endMs, performance.now())
  }

  /** The figures since the last call. */
  takeInterval(): Figures {
    const ended = this.#interval
    this.#interval = new Meter(performance.now())
    return ended.figures(this.#interval.startMs, this.#plan.recordBytes)
  }

  async #measure(): Promise<Report> {
    const { warmupSeconds, durationSeconds, inFlight, recordBytes, read, keep } = this.#plan
    this.#startMs = performance.now()
    this.#total = new Meter(this.#startMs + warmupSeconds * 1000)
    this.#endMs = Math.min(this.#endMs, this.#total.startMs + durationSeconds * 1000)
    const writeAll = async (): Promise<number> => {
      await Promise.all(Array.from({ length: inFlight }, (_, worker) => this.#write(worker)))
      const endedMs = Math.max(performance.now(), this.#endMs)
      if (read) await Promise.all(this.#topics.map((topic) => topic.close()))
      return endedMs
    }
    const readers = read ? this.#topics.map((topic) => this.#read(topic)) : []
    const [endedMs] = await Promise.all([writeAll(), ...readers])
    return {
      ...this.#total.figures(endedMs, recordBytes),
      errors: this.#errors,
      firstError: this.#firstError,
      check: read ? this.#ledger.check() : null,
      keptTopics: keep ? this.#topics.map(({ name }) => name) : [],
    }
  }

  async #write(worker: number): Promise<void> {
    const { recordBytes, batchRecords, targetMiBPerSecond: target } = this.#plan
    const topics = this.#writers[worker % this.#writers.length] as Stream[]
    const gapMs = target && (recordBytes * batchRecords * 1000) / (target * 2 ** 20)
    const now = (): number => performance.now()
    for (;;) {
      const request = this.#requests++
      const dueMs = gapMs ? this.#startMs + request * gapMs : now()
      while (now() < dueMs && dueMs < this.#endMs) await sleep(Math.min(dueMs - now(), napMaxMs))
      if (Math.max(dueMs, now()) >= this.#endMs) return
      const partition = Math.floor(request / topics.length) % this.#plan.partitions
      await this.#append(topics[request % topics.length] as Stream, partition, dueMs)
    }
  }

  async #append(topic: Stream, partition: number, dueMs: number): Promise<void> {
    const ledger = this.#ledger
    const records = Array.from({ length: this.#plan.batchRecords }, () => ledger.newRecord(dueMs))
    try {
      const start = Number((await topic.append(records, { partition })).start)
      const nowMs = performance.now()
      for (const meter of this.#metersAt(nowMs)) {
        meter.records += records.length
        meter.append.add(nowMs - dueMs)
      }
      if (!this.#plan.read) return
      for (const [at, record] of records.entries()) {
        ledger.acknowledge(record, this.#placeOf(topic, partition, start + at))
      }
    } catch (error) {
      // A refusal such as `too_large` would only come again.
      if (!(error instanceof ClientError) || (error.status ?? 500) < 500) throw error
      this.#errors++
      this.#firstError ??= error.message
      if (error.outcomeUnknown) for (const record of records) ledger.doubt(record)
    }
  }

  async #read(topic: Stream): Promise<void> {
    const { recordBytes } = this.#plan
    for await (const page of topic.pages('beginning', { live: true, bytes: 8 << 20 })) {
      const nowMs = performance.now()
      const meters = this.#metersAt(nowMs)
      for (const { body, partition, position } of page.records) {
        const place = this.#placeOf(topic, partition, position)
        for (let at = 0; at < body.length; at += recordBytes) {
          const size = Math.min(recordBytes, body.length - at)
          const dueMs = this.#ledger.read(
            Buffer.from(body.buffer, body.byteOffset + at, size),
            place,
          )
          if (dueMs !== undefined) for (const meter of meters) meter.endToEnd.add(nowMs - dueMs)
        }
      }
    }
  }

  #metersAt(nowMs: number): Meter[] {
    return nowMs < this.#total.startMs ? [this.#interval] : [this.#interval, this.#total]
  }

  #placeOf(topic: Stream, partition: number, position: number | string): string {
    return this.#positioned ? `${topic.name} ${partition} ${position}` : topic.name
  }
}
