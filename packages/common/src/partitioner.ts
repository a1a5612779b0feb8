import murmurhash from 'murmurhash'

/** The bucket that Kafka's own partitioner picks for a key. */
export function bucketOf(key: Uint8Array, buckets: number): number {
  return (murmurhash.v2(key, 0x9747b28c) & 0x7fffffff) % buckets
}
