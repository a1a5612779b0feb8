import type { ErrorDetails } from '@picomq/common'
import type { BatchHeader } from '@picomq/protocol/batch'
import type { ProducerStamp } from '../api/partition.js'

export const producersMax = 1024
export const producerIdleMs = 24 * 60 * 60 * 1000
const kafkaBatchesKept = 5
const kafkaSequenceWrap = 2 ** 31

// These live in the stream's state, and so are a stored format. Each starts with the offset and the
// server time of the producer's last append.
//   "p:<id>"  an HTTP producer      "k:<id>"  a Kafka producer
//   "forgot"  true once any producer has been forgotten
type HttpProducer = [
  offset: number,
  timeMs: number,
  epoch: number,
  seq: number,
  nonce: string | null,
]
type KafkaBatch = [firstSeq: number, count: number, offset: number]
type KafkaProducer = [offset: number, timeMs: number, epoch: number, batches: KafkaBatch[]]
type Producer = HttpProducer | KafkaProducer

export type Verdict =
  | { readonly kind: 'next' }
  | { readonly kind: 'repeat'; readonly seq?: number; readonly offset?: number }
  | { readonly kind: 'fenced'; readonly producerEpoch: number }
  | ({
      readonly kind: 'gap'
      readonly expectedSeq: number
      readonly receivedSeq: number
    } & ErrorDetails)

/** Where and when an append lands. */
export interface Landing {
  readonly offset: number
  readonly timeMs: number
}

const next: Verdict = { kind: 'next' }

/** The recent producers of one stream, counting appends that are not durable yet. */
export class Producers {
  /** Least recent first. */
  readonly #known: Map<string, Producer>
  #forgot: boolean

  constructor(state: Readonly<Record<string, unknown>>) {
    const stored = Object.entries(state).filter(([key]) => key[1] === ':') as [string, Producer][]
    this.#known = new Map(stored.sort(([, a], [, b]) => a[0] - b[0]))
    this.#forgot = state.forgot === true
  }

  judge({ id, epoch, seq, nonce }: ProducerStamp): Verdict {
    const known = this.#known.get(`p:${id}`) as HttpProducer | undefined
    if (!known) return expect(0, seq)
    const [, , knownEpoch, lastSeq, knownNonce] = known
    if (epoch > knownEpoch) return expect(0, seq, { newEpoch: true })
    if (epoch < knownEpoch || (nonce !== undefined && nonce !== knownNonce)) {
      return { kind: 'fenced', producerEpoch: knownEpoch }
    }
    return seq <= lastSeq ? { kind: 'repeat', seq: lastSeq } : expect(lastSeq + 1, seq)
  }

  judgeKafka({ producerId, producerEpoch, baseSequence, count }: BatchHeader): Verdict {
    const known = this.#known.get(`k:${producerId}`) as KafkaProducer | undefined
    // An unknown producer's first batch may still be retrying, unless producers were forgotten here.
    if (!known) return this.#forgot ? next : expect(0, baseSequence)
    const [, , knownEpoch, batches] = known
    if (producerEpoch > knownEpoch) return expect(0, baseSequence, { newEpoch: true })
    if (producerEpoch < knownEpoch) return { kind: 'fenced', producerEpoch: knownEpoch }
    const original = batches.find((batch) => batch[0] === baseSequence && batch[1] === count)
    if (original) return { kind: 'repeat', offset: original[2] }
    const [lastFirstSeq, lastCount] = batches.at(-1) as KafkaBatch
    return expect((lastFirstSeq + lastCount) % kafkaSequenceWrap, baseSequence)
  }

  /** Records an append, and gives the patch that must travel with it. */
  accept(
    { id, epoch, seq, nonce }: ProducerStamp,
    { offset, timeMs }: Landing,
  ): Record<string, unknown> {
    const key = `p:${id}`
    const known = this.#known.get(key) as HttpProducer | undefined
    const keptNonce = known?.[2] === epoch ? known[4] : null
    return this.#remember(key, [offset, timeMs, epoch, seq, nonce ?? keptNonce])
  }

  acceptKafka(header: BatchHeader, { offset, timeMs }: Landing): Record<string, unknown> {
    const key = `k:${header.producerId}`
    const known = this.#known.get(key) as KafkaProducer | undefined
    const earlier = known?.[2] === header.producerEpoch ? known[3].slice(1 - kafkaBatchesKept) : []
    const batches: KafkaBatch[] = [...earlier, [header.baseSequence, header.count, offset]]
    return this.#remember(key, [offset, timeMs, header.producerEpoch, batches])
  }

  #remember(key: string, producer: Producer): Record<string, unknown> {
    const patch: Record<string, unknown> = { [key]: producer }
    const isNew = !this.#known.delete(key)
    this.#known.set(key, producer)
    if (!isNew) return patch

    for (const [oldKey, [, timeMs]] of this.#known) {
      if (this.#known.size <= producersMax && producer[1] - timeMs < producerIdleMs) break
      this.#known.delete(oldKey)
      this.#forgot = true
      patch[oldKey] = null
      patch.forgot = true
    }
    return patch
  }
}

function expect(expectedSeq: number, receivedSeq: number, details?: ErrorDetails): Verdict {
  return receivedSeq === expectedSeq ? next : { ...details, kind: 'gap', expectedSeq, receivedSeq }
}
