import type { Encoded, Payload, Rejection, Schema } from '@picomq/connector-sdk'
import type { SourceBlock } from '../config/definition-schema.js'
import type { BodyCodec } from '../formats/body.js'
import type { Run } from '../running/run.js'
import { Appender, type AppenderOptions, type Outgoing } from '../topics/appender.js'
import { topicFor } from './route.js'

export interface Routed {
  readonly topic: string
  readonly record: Outgoing
}

/** One `[[topics]]` block of a source. */
export class Outlet {
  readonly #run: Run
  readonly #block: SourceBlock
  readonly #codec: BodyCodec
  readonly #appender: Appender

  constructor(
    run: Run,
    block: SourceBlock,
    codec: BodyCodec,
    spreadOf: AppenderOptions['spreadOf'],
  ) {
    this.#run = run
    this.#block = block
    this.#codec = codec
    this.#appender = new Appender(run, {
      recordsMax: block.batch_length,
      spreadOf,
      create: creationOf(block, codec),
    })
  }

  /** Finds or creates the topics that are known before any record is. */
  async prepare(): Promise<void> {
    for (const topic of fixedTopicsOf(this.#block)) await this.#appender.prepare(topic)
  }

  route(original: Outgoing, payload: Payload, schema: Schema): Routed {
    const record = { ...original, body: this.#codec.encode(payload, schema) }
    return { topic: topicFor(this.#block.topic, record, payload), record }
  }

  /** Resolves, once the rest are durable, to the records that their topics refused. */
  async append(items: readonly Encoded<Routed>[]): Promise<Rejection[]> {
    const topics = new Map<string, Encoded<Outgoing>[]>()
    for (const { offset, value } of items) {
      const item = { offset, value: value.record }
      if (!topics.get(value.topic)?.push(item)) topics.set(value.topic, [item])
    }
    const appends = [...topics].map(([topic, own]) => this.#appender.append(topic, own))
    const rejected = (await Promise.all(appends)).flat()
    this.#run.meter.count('sent', items.length - rejected.length)
    return rejected
  }
}

export function creationOf(
  block: SourceBlock,
  { contentType }: BodyCodec,
): AppenderOptions['create'] {
  return block.create_topics ? { contentType, partitions: block.partitions } : undefined
}

export function fixedTopicsOf({ topic }: SourceBlock): string[] {
  const name = topic.strategy === 'static' ? topic.name : topic.fallback
  return name === undefined ? [] : [name]
}
