import type { StreamRecord } from '@picomq/client'
import {
  FatalError,
  RejectedError,
  type Schema,
  type Sink,
  type SinkBatch,
  type SinkRecord,
} from '@picomq/connector-sdk'
import type { BodyCodec } from '../formats/body.js'
import { Registry } from '../formats/registry.js'
import type { Run } from '../running/run.js'
import type { ConnectorState, Range } from '../state/connector-state.js'
import { DeadLetters } from '../topics/dead-letters.js'
import { shownName } from '../topics/names.js'
import { dropped } from '../transforms/transform.js'
import { keyOf, type Place } from './place.js'
import { RejectionRun } from './rejection-run.js'

export interface Load {
  readonly place: Place
  readonly codec: BodyCodec
  readonly records: readonly StreamRecord[]
}

function bodyOf({ tombstone, body }: StreamRecord): Uint8Array | null {
  return tombstone ? null : body
}

export function rangeOf(records: readonly StreamRecord[]): Range {
  return [Number(records[0]?.position), Number(records.at(-1)?.position)]
}

/** Takes batches of stored records to a sink, and those that it rejects to the dead-letter topic. */
export class Writer {
  readonly #run: Run
  readonly #sink: Sink
  readonly #state: Pick<ConnectorState, 'legacy'>
  readonly #deadLetters: DeadLetters
  readonly #registry: Registry
  readonly #rejections: RejectionRun

  constructor(run: Run, sink: Sink, state: Pick<ConnectorState, 'legacy'>) {
    this.#run = run
    this.#sink = sink
    this.#state = state
    this.#deadLetters = new DeadLetters(run)
    this.#registry = new Registry(run.pico, run.aborted)
    this.#rejections = new RejectionRun(run.plan.definition.max_rejections_in_a_row)
  }

  /** Resolves, once every record is written or dead-lettered, to the number of dead letters. */
  async write(load: Load, signal: AbortSignal): Promise<number> {
    const { place, records } = load
    const run = this.#run
    const reasons = new Map<string, string>()
    const last = records.at(-1) as StreamRecord
    // A node that is restored from a backup gives out the same offsets again, at other times.
    const time = this.#isLegacy(place, last) ? [] : [last.timestampMs]
    const decode = () => run.meter.time('transform', () => this.#decode(load, reasons))
    const batch: SinkBatch = {
      id: [keyOf(place), ...rangeOf(records), ...time].join('-'),
      topic: shownName(place.topic),
      topicId: place.topicId,
      partition: place.partition,
      ...(await run.persist(decode, signal)),
    }
    const [undecoded] = reasons
    if (this.#sink.exact && undecoded) {
      throw new FatalError(
        `cannot skip the record at ${batch.topic}:${place.partition}:${undecoded.join(': ')}`,
      )
    }
    if (batch.records.length > 0) {
      const attempt = () =>
        run.meter.time('write', () => (signal.aborted ? [] : this.#sink.write(batch)))
      const rejected = (await run.persist(() => run.inTurn(attempt), signal)) ?? []
      this.#rejections.note(batch, rejected)
      for (const { offset, reason } of rejected) reasons.set(String(offset), reason)
    }

    const letters = records.filter(({ position }) => reasons.has(position))
    if (letters.length < reasons.size) {
      throw new FatalError(`the sink rejected an offset that is not in the batch ${batch.id}`)
    }
    await this.#deadLetters.store(
      letters.map((record) => ({
        record: { key: record.key, headers: record.headers, body: bodyOf(record) },
        reason: reasons.get(record.position) as string,
        notes: {
          pico_topic: batch.topic,
          pico_partition: `${place.partition}`,
          pico_offset: record.position,
          pico_timestamp: `${record.timestampMs}`,
        },
      })),
    )
    run.meter.count('processed', records.length - letters.length)
    run.log.debug('Wrote a batch', { id: batch.id, topic: batch.topic, rejected: letters.length })
    return letters.length
  }

  #isLegacy(place: Place, { position, timestampMs = 0 }: StreamRecord): boolean {
    const { legacy } = this.#state
    if (!legacy) return false
    return Number(position) < (legacy.ends[keyOf(place)] ?? 0) && timestampMs <= legacy.untilMs
  }

  async #decode(
    { place, codec, records }: Load,
    reasons: Map<string, string>,
  ): Promise<{ schema: Schema; records: SinkRecord[] }> {
    const { transforms } = this.#run.plan
    const decoded: SinkRecord[] = []
    const bare = (body: Uint8Array | null) => transforms.apply(codec.decode(body), codec.schema)
    for (const record of records) {
      const { position, timestampMs: timestamp = 0, key, headers } = record
      try {
        const body = bodyOf(record)
        const value = Registry.mayHavePrefix(body, codec.format)
          ? await this.#registry.decode(body, codec.format, () => bare(body))
          : undefined
        const payload = value === undefined ? bare(body) : transforms.apply(value, codec.schema)
        if (payload === dropped) continue
        const legacy = this.#isLegacy(place, record)
        decoded.push({ offset: BigInt(position), timestamp, key, headers, payload, legacy })
      } catch (error) {
        if (!(error instanceof RejectedError)) throw error
        reasons.set(position, error.message)
      }
    }
    const schema = transforms.schemaAfter(codec.schema)
    // With no schema of its own, a block gives bytes, unless the registry has decoded them all.
    const resolved =
      (schema === 'avro' || schema === 'proto') &&
      decoded.some(({ payload }) => payload !== null) &&
      !decoded.some(({ payload }) => payload instanceof Uint8Array)
    return { schema: resolved ? 'json' : schema, records: decoded }
  }
}
