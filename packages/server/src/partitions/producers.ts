import type { ErrorDetails } from '@picomq/common'
import type { HttpProducer, KafkaBatch, KafkaProducer } from '@picomq/metadata'
import type { BatchHeader } from '@picomq/protocol/batch'
import type { ProducerStamp } from '../api/partition.js'

const kafkaBatchesKept = 5
const kafkaSequenceWrap = 2 ** 31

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

export function judge(
  known: HttpProducer | undefined,
  { epoch, seq, nonce }: ProducerStamp,
): Verdict {
  if (!known) return expect(0, seq)
  const [, , knownEpoch, lastSeq, knownNonce] = known
  if (epoch > knownEpoch) return expect(0, seq, { newEpoch: true })
  if (epoch < knownEpoch || (nonce !== undefined && nonce !== knownNonce)) {
    return { kind: 'fenced', producerEpoch: knownEpoch }
  }
  return seq <= lastSeq ? { kind: 'repeat', seq: lastSeq } : expect(lastSeq + 1, seq)
}

export function judgeKafka(
  known: KafkaProducer | undefined,
  { producerEpoch, baseSequence, count }: BatchHeader,
  refused?: BatchHeader,
): Verdict {
  // As in Kafka, a new producer starts anywhere: it goes on counting when its topic is created again.
  // But a batch that was sent behind a refused one must not overtake that one's retry.
  if (!known) {
    const overtakes =
      refused?.producerEpoch === producerEpoch && baseSequence > refused.baseSequence
    return overtakes ? expect(refused.baseSequence, baseSequence) : next
  }
  const [, , knownEpoch, batches] = known
  if (producerEpoch > knownEpoch) return expect(0, baseSequence, { newEpoch: true })
  if (producerEpoch < knownEpoch) return { kind: 'fenced', producerEpoch: knownEpoch }
  const original = batches.find((batch) => batch[0] === baseSequence && batch[1] === count)
  if (original) return { kind: 'repeat', offset: original[2] }
  const [lastFirstSeq, lastCount] = batches.at(-1) as KafkaBatch
  return expect((lastFirstSeq + lastCount) % kafkaSequenceWrap, baseSequence)
}

/** What is to be remembered of a producer whose append is taken. */
export function accept(
  known: HttpProducer | undefined,
  { epoch, seq, nonce }: ProducerStamp,
  { offset, timeMs }: Landing,
): HttpProducer {
  return [offset, timeMs, epoch, seq, nonce ?? (known?.[2] === epoch ? known[4] : null)]
}

export function acceptKafka(
  known: KafkaProducer | undefined,
  { producerEpoch, baseSequence, count }: BatchHeader,
  { offset, timeMs }: Landing,
): KafkaProducer {
  const earlier = known?.[2] === producerEpoch ? known[3].slice(1 - kafkaBatchesKept) : []
  return [offset, timeMs, producerEpoch, [...earlier, [baseSequence, count, offset]]]
}

function expect(expectedSeq: number, receivedSeq: number, details?: ErrorDetails): Verdict {
  return receivedSeq === expectedSeq ? next : { ...details, kind: 'gap', expectedSeq, receivedSeq }
}
