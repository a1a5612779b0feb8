import { ClientError } from './errors.js'
import { exactOffsetOf, type PlacedRecord, randomId } from './inputs.js'
import type { AppendOptions, ProducerStamp } from './options.js'
import { checkSamePartition, needsPartition, ownPartitionOf } from './partitioning.js'
import type { AppendResult, PartitionAppend } from './results.js'
import type { Topic } from './topic.js'

/** How long keys go by a topic's old number of partitions after it has grown. */
const countLifeMs = 10_000
const topicsMax = 10_000

export interface Append {
  readonly topic: Topic
  readonly records: readonly PlacedRecord[]
  readonly stamp: ProducerStamp | undefined
  readonly options: AppendOptions
}

interface Layout {
  readonly partitions: number
  readonly untilMs: number
  /** Counts appends, to choose a partition for the records with no key. */
  turn: number
}

/** A connection's appends, and what it remembers of their topics. */
export class Appender {
  /** Only of topics that have several partitions. */
  readonly #layouts = new Map<string, Layout>()
  /** The next stamp of each producer id that is not in use, by partition and topic. */
  readonly #idleStamps: Map<string, ProducerStamp[]> | undefined

  /** `resends` says that the transport may send a request twice by itself, as a browser does. */
  constructor(resends: boolean) {
    this.#idleStamps = resends ? new Map() : undefined
  }

  append(append: Append): Promise<AppendResult> {
    return append.topic.creatingIfMissing(() => this.#place(append), append.options.signal)
  }

  async #place(append: Append): Promise<AppendResult> {
    const { topic, records, stamp, options } = append
    if (options.partition !== undefined) {
      for (const record of records) checkSamePartition(record, options.partition)
      return this.#send(append)
    }
    // These speak of one partition, so the node asks for its number if there are several.
    const whole = stamp || options.close || options.match !== undefined
    const known = whole ? undefined : this.#layouts.get(topic.name)
    try {
      if (known && known.untilMs > performance.now()) return await this.#spread(append, known)
      if (!known && records.every(({ partition }) => !partition)) return await this.#send(append)
    } catch (error) {
      this.#layouts.delete(topic.name)
      if (whole || !needsPartition(error)) throw error
    }
    if (whole)
      throw new ClientError('bad_request', 'name the partition in the options of this call')
    const { partitions } = await topic.head(options)
    const turn = known?.turn ?? Math.floor(Math.random() * partitions)
    const layout = { partitions, untilMs: performance.now() + countLifeMs, turn }
    if (partitions === 1) this.#layouts.delete(topic.name)
    else remember(this.#layouts, topic.name, layout)
    return this.#spread(append, layout)
  }

  /** The records with no key stay together, so that an append of only those is all or nothing. */
  async #spread(append: Append, layout: Layout): Promise<AppendResult> {
    const { partitions } = layout
    const keyless = layout.turn++ % partitions
    const shares = new Map<number, PlacedRecord[]>()
    for (const record of append.records) {
      const partition = ownPartitionOf(record, partitions) ?? keyless
      const share = shares.get(partition) ?? []
      shares.set(partition, share)
      share.push(record)
    }
    const stored: PartitionAppend[] = []
    const failures: ClientError[] = []
    const sending = [...shares].map(async ([partition, records]) => {
      try {
        const options = { ...append.options, partition }
        const result = await this.#send({ ...append, records, options })
        stored.push({ ...result, partition, count: records.length })
      } catch (thrown) {
        const error = thrown as ClientError
        const atFault = records[error.recordIndex ?? -1]
        failures.push(
          Object.assign(error, atFault && { recordIndex: append.records.indexOf(atFault) }),
        )
      }
    })
    await Promise.all(sending)
    stored.sort((left, right) => left.partition - right.partition)
    const [failure] = failures
    if (failure) {
      const others = stored.map(({ partition }) => partition).join(', ')
      const message =
        failure.message + (others && `; the records for partitions ${others} are stored`)
      const outcomeUnknown = stored.length > 0 || failures.some((each) => each.outcomeUnknown)
      throw new ClientError(failure.kind, message, { ...failure, cause: failure, outcomeUnknown })
    }
    const { count: _count, ...first } = stored[0] as PartitionAppend
    return { ...first, partitions: stored }
  }

  /** Where a request may go twice, it carries a stamp, and is then stored once. */
  async #send(append: Append): Promise<AppendResult> {
    const idle = this.#idleStamps
    if (append.stamp || !idle) return sendAppend(append)
    const key = `${append.options.partition ?? 0}${append.topic.name}`
    const stamp = idle.get(key)?.pop() ?? { id: `append-${randomId()}`, epoch: 0, seq: 0 }
    try {
      const result = await sendAppend({ ...append, stamp })
      remember(idle, key, [...(idle.get(key) ?? []), { ...stamp, seq: stamp.seq + 1 }])
      return { ...result, duplicate: false }
    } catch (error) {
      const { kind, outcomeUnknown } = error as ClientError
      if (kind !== 'sequence_gap' || outcomeUnknown || stamp.seq === 0) throw error
      // The topic is a new one, or has forgotten these ids.
      idle.delete(key)
      return this.#send(append)
    }
  }
}

async function sendAppend({ topic, records, stamp, options }: Append): Promise<AppendResult> {
  const { dialect } = topic
  const headers = {
    ...(stamp && topic.stampHeaders(stamp)),
    [dialect.headers.closed]: options.close,
  }
  if (options.match !== undefined) {
    if (!dialect.headers.match)
      throw new ClientError('unsupported', 'match needs the Pico protocol')
    Object.assign(headers, { [dialect.headers.match]: exactOffsetOf(options.match) })
  }
  if (dialect.typed) topic.contentType ??= (await topic.head(options)).contentType
  try {
    const payload = dialect.encode(records, topic.contentType ?? '')
    const call = { ...topic.appendCall(payload, options, headers), idempotent: stamp !== undefined }
    return dialect.appended(await topic.http.send(call), payload.count)
  } catch (error) {
    // The topic may have been created again with another type.
    topic.contentType = undefined
    throw error
  }
}

function remember<Value>(values: Map<string, Value>, key: string, value: Value): void {
  values.set(key, value)
  if (values.size > topicsMax) values.delete(values.keys().next().value as string)
}
