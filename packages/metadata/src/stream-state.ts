// What an entry's patch can hold. It is a stored format.

/** Kept in the stream's row. */
export interface StreamState {
  readonly closed?: true
  /** The last `Stream-Seq`. */
  readonly seq?: string
}

/** Each starts with the offset and the server time of the producer's last append. */
export type HttpProducer = [
  offset: number,
  timeMs: number,
  epoch: number,
  seq: number,
  nonce: string | null,
]
export type KafkaBatch = [firstSeq: number, count: number, offset: number]
export type KafkaProducer = [offset: number, timeMs: number, epoch: number, batches: KafkaBatch[]]
export type Producer = HttpProducer | KafkaProducer
export type ProducerKey = `p:${string}` | `k:${number}`

export type StatePatch = StreamState & {
  readonly [key: `p:${string}`]: HttpProducer
  readonly [key: `k:${number}`]: KafkaProducer
}

/** A producer may be forgotten once it has been idle for this long. */
export const producerIdleMs = 24 * 60 * 60 * 1000

/** The `null` and `forgot` with which 0.1.0 dropped a producer from its WAL's patches are passed over. */
export function splitPatch(patch: Readonly<Record<string, unknown>> = {}): {
  state: StreamState | undefined
  producers: [ProducerKey, Producer][]
} {
  const { closed, seq } = patch as StatePatch
  const state = { ...(closed && { closed }), ...(seq !== undefined && { seq }) }
  const producers = Object.entries(patch).filter(([, value]) => Array.isArray(value))
  return {
    state: closed || seq !== undefined ? state : undefined,
    producers: producers as [ProducerKey, Producer][],
  }
}
