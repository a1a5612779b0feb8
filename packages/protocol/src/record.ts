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

/** Its key, body and headers, with no framing. A header's name counts by its characters. */
export function recordBytes({ key, headers, body }: RecordInput): number {
  let bytes = (key?.length ?? 0) + (body?.length ?? 0)
  for (const { name, value } of headers) bytes += name.length + (value?.length ?? 0)
  return bytes
}
