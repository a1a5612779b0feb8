import murmurhash from 'murmurhash'
import { ClientError } from './errors.js'
import type { PlacedRecord } from './inputs.js'

/** Where Kafka's Java client puts a key. */
export function partitionOfKey(key: Uint8Array, partitions: number): number {
  return (murmurhash.v2(key, 0x9747b28c) & 0x7fffffff) % partitions
}

/** The partition that a record names or that its key chooses, if either. */
export function ownPartitionOf(record: PlacedRecord, partitions: number): number | undefined {
  const { partition, key } = record
  if (partition === undefined) return key ? partitionOfKey(key, partitions) : undefined
  if (partition < partitions) return partition
  const message = `a record names partition ${partition}, and the topic has only ${partitions}`
  throw new ClientError('bad_request', message)
}

/** Refuses a record that names another partition than its call does. */
export function checkSamePartition({ partition }: PlacedRecord, named: number): void {
  if (partition === undefined || partition === named) return
  const message = `a record names partition ${partition}, and its call partition ${named}`
  throw new ClientError('bad_request', message)
}

/** A node refused a request that named no partition, since the topic has several. */
export function needsPartition(error: unknown): boolean {
  return error instanceof ClientError && error.status === 400 && /\d partitions/.test(error.message)
}
