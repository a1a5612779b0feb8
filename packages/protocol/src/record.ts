export interface RecordHeader {
  readonly name: string
  readonly value: Uint8Array | null
}

/** A record as a writer gives it. A `null` body is a Kafka tombstone. */
export interface RecordInput {
  readonly key: Uint8Array | null
  readonly headers: readonly RecordHeader[]
  readonly body: Uint8Array | null
  /** Its own time, in place of the node's. */
  readonly timestampMs?: number
}

export interface StoredRecord extends RecordInput {
  readonly offset: number
  readonly timestampMs: number
}
