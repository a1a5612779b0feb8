import { randomUUID } from 'node:crypto'
import type { StreamInfo } from '@picomq/client'
import { bucketOf } from '@picomq/common/partitioner'
import {
  chunks,
  type Encoded,
  FatalError,
  RejectedError,
  type Rejection,
  writeHalving,
} from '@picomq/connector-sdk'
import { type RecordInput, recordBytes } from '@picomq/protocol'
import type { Run } from '../running/run.js'
import { findTopic, isKind } from './client.js'
import { shownName } from './names.js'

export interface Outgoing extends Omit<RecordInput, 'timestampMs'> {
  readonly everyPartition?: boolean
}

export interface AppenderOptions {
  readonly recordsMax: number
  /** How many of a topic's partitions to use, if not all. */
  readonly spreadOf?: (topic: StreamInfo) => Promise<number>
  /** How to create a missing topic. Without it, one is fatal. */
  readonly create?: { readonly contentType: string; readonly partitions: number }
}

interface Target {
  readonly partitions: number
  readonly checkedAt: number
  /** The next stamp for each partition. */
  readonly stamps: Map<number, { epoch: number; seq: number }>
}

const requestBytesMax = 4 * 1024 * 1024
const targetsMax = 10_000
/** How soon a topic's new partitions are used. */
const recheckMs = 30_000

/**
 * Appends to any number of topics, each record once however often a request is retried. It numbers
 * its own requests, because the client's producer stops for good at a record that a topic refuses.
 */
export class Appender {
  readonly #run: Run
  readonly #options: AppenderOptions
  readonly #id = `connector-${randomUUID()}`
  readonly #targets = new Map<string, Target>()
  /** Each sequence starts in a new epoch, so none can pass for a repeat of a forgotten one. */
  #epoch = 0

  constructor(run: Run, options: AppenderOptions) {
    this.#run = run
    this.#options = options
  }

  /** Resolves to the records that the topic refused. Calls for one topic must not overlap. */
  async append(topic: string, items: readonly Encoded<Outgoing>[]): Promise<Rejection[]> {
    const target = await this.#run.persist(() => this.#run.inTurn(() => this.prepare(topic)))
    const partitions = new Map<number, Encoded<Outgoing>[]>()
    const add = (partition: number, item: Encoded<Outgoing>): void => {
      if (!partitions.get(partition)?.push(item)) partitions.set(partition, [item])
    }
    for (const item of items) {
      const { key, headers, everyPartition } = item.value
      if (!everyPartition) {
        add(key && target.partitions > 1 ? bucketOf(key, target.partitions) : 0, item)
        continue
      }
      const spread = { name: 'pico_partitions', value: Buffer.from(`${target.partitions}`) }
      const value = { ...item.value, headers: [...headers, spread] }
      for (let partition = 0; partition < target.partitions; partition++)
        add(partition, { ...item, value })
    }
    const limits = { count: this.#options.recordsMax, bytes: requestBytesMax, sizeOf: recordBytes }
    const rejected = await Promise.all(
      [...partitions].map(async ([partition, own]) => {
        const refusals: (readonly Rejection[])[] = []
        for (const chunk of chunks(own, limits)) {
          refusals.push(
            await writeHalving(chunk, (part) => this.#send(topic, target, partition, part)),
          )
        }
        return refusals
      }),
    )
    return rejected.flat(2)
  }

  /** Finds or creates the topic. */
  async prepare(topic: string, { fresh = false } = {}): Promise<Target> {
    const known = this.#targets.get(topic)
    if (known && !fresh && performance.now() - known.checkedAt < recheckMs) return known
    const { pico, aborted: signal } = this.#run
    const { create, spreadOf } = this.#options
    const info =
      (await findTopic(pico, topic, signal)) ??
      (create && (await pico.stream(topic).create({ ...create, signal })))
    if (!info) throw missingTopic(topic)
    if (this.#targets.size >= targetsMax) this.#targets.clear()
    const stamps = known?.stamps ?? new Map()
    const partitions = (await spreadOf?.(info)) ?? info.partitions
    const target = { partitions, checkedAt: performance.now(), stamps }
    this.#targets.set(topic, target)
    return target
  }

  #send(
    topic: string,
    { stamps }: Target,
    partition: number,
    items: readonly Encoded<Outgoing>[],
  ): Promise<void> {
    const { pico, aborted: signal } = this.#run
    const records = items.map(({ value: { key, headers, body } }) => ({ key, headers, body }))
    const attempt = async (): Promise<void> => {
      const stamp = stamps.get(partition) ?? { epoch: this.#epoch++, seq: 0 }
      stamps.set(partition, stamp)
      try {
        await pico
          .stream(topic)
          .appendAs(records, { id: this.#id, ...stamp }, { partition, signal })
        stamp.seq++
      } catch (error) {
        // The topic has forgotten this producer, or is a new topic of the same name.
        if (isKind(error, 'sequence_gap') && stamp.seq > 0 && stamps.delete(partition))
          return attempt()
        if (isKind(error, 'not_found')) {
          this.#targets.delete(topic)
          await this.prepare(topic)
        }
        const aboutRecord = isKind(error, 'bad_request') && error.recordIndex !== undefined
        if (!aboutRecord && !isKind(error, 'schema_violation', 'too_large')) throw error
        throw new RejectedError(`${shownName(topic)} refused it: ${error.message}`, {
          cause: error,
        })
      }
    }
    return this.#run.persist(() => this.#run.inTurn(attempt))
  }
}

export function missingTopic(topic: string): FatalError {
  return new FatalError(
    `the topic ${shownName(topic)} does not exist; create it or set create_topics`,
  )
}
