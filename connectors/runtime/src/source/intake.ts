import {
  type Encoded,
  FatalError,
  type Payload,
  payloadBytes,
  RejectedError,
  type Schema,
  type Source,
  type SourceRecord,
} from '@picomq/connector-sdk'
import type { SourceBlock } from '../config/definition-schema.js'
import type { BodyCodec } from '../formats/body.js'
import type { Run } from '../running/run.js'
import type { AppenderOptions, Outgoing } from '../topics/appender.js'
import { type DeadLetter, DeadLetters } from '../topics/dead-letters.js'
import { dropped } from '../transforms/transform.js'
import { Outlet, type Routed } from './outlet.js'

export interface Arrival {
  readonly record: SourceRecord
  readonly schema: Schema
  /** It has been through the redacting transforms already. */
  readonly redacted?: boolean
  /** The blocks that it is for, if not all. */
  readonly blocks?: readonly number[]
}

/** How far a record has come. */
interface Progress {
  readonly arrival: Arrival
  /** What a dead letter may show of it. Absent if it could not be redacted. */
  shown?: { readonly payload: Payload; readonly schema: Schema }
  reason?: string
  /** The blocks that refused it, if it came as far as them. */
  refusedBy?: number[]
}

export interface IntakeOptions extends Pick<Source, 'erases' | 'ordered'> {
  readonly spreadOf?: AppenderOptions['spreadOf']
}

function reasonOf(error: unknown): string {
  if (error instanceof RejectedError) return error.message
  throw error
}

function refuse(progress: Progress, block: number, reason: string): void {
  progress.reason = reason
  progress.refusedBy = [...(progress.refusedBy ?? []), block]
}

/** Takes a source's records through its transforms to its topics, or to its dead letters. */
export class Intake {
  readonly #run: Run
  readonly #outlets: readonly Outlet[]
  readonly #deadLetters: DeadLetters
  readonly #erases: boolean
  /** The keys could hold what the transforms remove. */
  readonly #dropsKeys: boolean

  constructor(run: Run, { erases = false, ordered = false, spreadOf }: IntakeOptions) {
    const { definition, codecs, transforms } = run.plan
    this.#dropsKeys = ordered && transforms.redaction !== undefined
    this.#run = run
    this.#erases = erases
    this.#deadLetters = new DeadLetters(run)
    this.#outlets = (definition.topics as SourceBlock[]).map(
      (block, index) =>
        new Outlet(
          run,
          block,
          codecs[index] as BodyCodec,
          this.#dropsKeys ? async () => 1 : spreadOf,
        ),
    )
  }

  /** Resolves, once every record is durable, to the number of dead letters among them. */
  async store(arrivals: readonly Arrival[]): Promise<number> {
    const { meter, log } = this.#run
    const all = arrivals.map((arrival): Progress => ({ arrival }))
    const routed = this.#outlets.map((): Encoded<Routed>[] => [])
    await meter.time('transform', () => {
      for (const [index, progress] of all.entries()) this.#route(progress, BigInt(index), routed)
    })
    if (this.#erases) this.#requireShown(all)
    const refusals = await meter.time('append', () =>
      Promise.all(this.#outlets.map((outlet, at) => outlet.append(routed[at] ?? []))),
    )
    for (const [block, refused] of refusals.entries()) {
      for (const { offset, reason } of refused)
        refuse(all[Number(offset)] as Progress, block, reason)
    }
    const rejected = all.filter(({ reason }) => reason !== undefined)
    await this.#deadLetters.store(rejected.map((each) => this.#letterOf(each)))
    log.debug('Stored a batch', { count: all.length, rejected: rejected.length })
    return rejected.length
  }

  /** Finds or creates the topics that are known before any record is. */
  async prepare(): Promise<void> {
    for (const outlet of this.#outlets) await outlet.prepare()
  }

  #route(progress: Progress, offset: bigint, routed: Encoded<Routed>[][]): void {
    const { redaction, afterRedaction } = this.#run.plan.transforms
    const { record, schema: given, redacted, blocks } = progress.arrival
    try {
      const first = redacted ? undefined : redaction
      const left = first ? first.apply(record.payload, given) : record.payload
      if (left === dropped) return
      const shown = { payload: left, schema: first?.schemaAfter(given) ?? given }
      progress.shown = shown
      if (record.rejected !== undefined) throw new RejectedError(record.rejected)
      const payload = afterRedaction.apply(shown.payload, shown.schema)
      if (payload === dropped) return
      const schema = afterRedaction.schemaAfter(shown.schema)
      for (const [block, outlet] of this.#outlets.entries()) {
        if (blocks && !blocks.includes(block)) continue
        try {
          routed[block]?.push({
            offset,
            value: outlet.route(this.#withoutBody(record), payload, schema),
          })
        } catch (error) {
          refuse(progress, block, reasonOf(error))
        }
      }
    } catch (error) {
      // A parser's message quotes its input.
      const reason = reasonOf(error)
      progress.reason = progress.shown ? reason : reason.replace(/(not valid JSON).*/s, '$1')
    }
  }

  #withoutBody({ key: given = null, headers = [], everyPartition }: SourceRecord): Outgoing {
    const key = typeof given === 'string' ? Buffer.from(given) : given
    return { key: this.#dropsKeys ? null : key, headers, body: null, everyPartition }
  }

  #requireShown(all: readonly Progress[]): void {
    const withheld = all.find(({ shown, reason }) => !shown && reason !== undefined)
    if (!withheld) return
    throw new FatalError(
      'a record cannot be redacted for its dead letter, and would be deleted at its origin: ' +
        withheld.reason,
    )
  }

  #letterOf({
    arrival,
    shown,
    reason = '',
    refusedBy = arrival.blocks?.slice(),
  }: Progress): DeadLetter {
    const { record, redacted } = arrival
    const notes: Record<string, string> = {}
    if (!shown) notes.pico_body = 'withheld'
    else if (record.rejected !== undefined) notes.pico_body = 'unreadable'
    else if (redacted || this.#run.plan.transforms.redaction) notes.pico_body = 'redacted'
    if (shown && shown.schema !== 'json') notes.pico_schema = shown.schema
    if (refusedBy && this.#outlets.length > 1) notes.pico_blocks = refusedBy.join()
    const body = shown && shown.payload !== null ? payloadBytes(shown.payload, shown.schema) : null
    return { reason, notes, record: { ...this.#withoutBody(record), body, everyPartition: false } }
  }
}
