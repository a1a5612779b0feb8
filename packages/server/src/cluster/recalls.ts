import { type Metadata, type ReadTables, type StreamSummary, toAnyone } from '@picomq/metadata'
import type { Ownership, TopicStream } from '../partitions/ownership.js'
import { rowsPerCommand } from '../storage/catalog.js'
import { KeyedLocks } from '../util/keyed-locks.js'
import type { ClusterView } from './view.js'

const recallsPerRead = 10_000

/** Streams whose owners have been asked to let go. */
export function recalledStreams({ streams }: ReadTables): Promise<StreamSummary[]> {
  return streams.skim(
    { recallTo: { gte: toAnyone } },
    { orderBy: ['recallTo'], limit: recallsPerRead },
  )
}

export interface RecallHost {
  readonly metadata: Pick<Metadata, 'read'>
  readonly cluster: ClusterView
  readonly ownership: Pick<Ownership, 'release'>
  readonly signal: AbortSignal
}

/**
 * Lets go of streams when asked to. Nodes never call each other: a transfer, a drain, and a delete,
 * close or expiry that reaches another node's stream all ask through the metadata.
 */
export class Recalls {
  readonly #host: RecallHost
  readonly #locks = new KeyedLocks()

  constructor(host: RecallHost) {
    this.#host = host
  }

  /** Resolves once the recalls that were committed before this call are answered. */
  answer(): Promise<void> {
    return this.#locks.share('recalls', () => this.#answerAll())
  }

  async #answerAll(): Promise<void> {
    const { metadata, signal } = this.#host
    while (!signal.aborted) {
      const due = await metadata.read((tables) => this.#due(tables))
      if (due.length === 0) return
      await this.#host.ownership.release(due)
    }
  }

  async #due(tables: ReadTables): Promise<TopicStream[]> {
    const { cluster } = this.#host
    const incarnation = cluster.self.id
    let streams = (await recalledStreams(tables)).filter(({ owner }) => owner === incarnation)
    const draining = cluster.self.weight === 0 && cluster.live.some(({ weight }) => weight > 0)
    if (streams.length === 0 && draining) {
      streams = await tables.streams.skim({ owner: incarnation }, { limit: rowsPerCommand })
    }
    const due = await Promise.all(
      streams.slice(0, rowsPerCommand).map(async (stream) => {
        const topic = await tables.topics.find({ id: stream.topicId ?? '' })
        return topic ? [{ topic, stream }] : []
      }),
    )
    return due.flat()
  }
}
