import { setTimeout as sleep } from 'node:timers/promises'
import { type S3Relay, type S3Request, startMinio, startS3Relay } from '@picomq/harness-services'
import type { ObjectStore } from '@picomq/s3stream'
import type { Trial } from '../scenario.js'

export interface Bucket {
  readonly endpoint: string
  /** For `--storage`, by way of a relay if its endpoint is given. */
  uri(endpoint?: string): string
}

/** A bucket on a MinIO of its own. */
export async function startBucket(trial: Trial): Promise<Bucket> {
  const minio = trial.use(await startMinio(trial.folder()))
  const name = await minio.createBucket()
  return { endpoint: minio.endpoint, uri: (endpoint) => minio.uri(name, endpoint) }
}

export interface SlowBucket {
  readonly uri: string
  readonly relay: S3Relay
  /** Turn it off to set a scenario up quickly. */
  slow: boolean
  /** The next request for which this holds is never answered. */
  hangs: ((request: S3Request) => boolean) | undefined
}

export const slowBucketMethod =
  'A relay in front of MinIO adds 30 to 100 ms to each request, and 1 to 3 s to one in a hundred.'

/** A bucket that answers as a real one does. */
export async function startSlowBucket(trial: Trial): Promise<SlowBucket> {
  const { endpoint, uri } = await startBucket(trial)
  const relay = trial.use(await startS3Relay(endpoint))
  const bucket: SlowBucket = { uri: uri(relay.endpoint), relay, slow: true, hangs: undefined }
  relay.fault = async (request) => {
    if (bucket.hangs?.(request)) {
      bucket.hangs = undefined
      return 'hang'
    }
    const [leastMs, mostMs] = Math.random() < 0.01 ? [1000, 3000] : [30, 100]
    if (bucket.slow) await sleep(leastMs + Math.random() * (mostMs - leastMs))
    return undefined
  }
  return bucket
}

export function isDataRead({ method, path }: S3Request): boolean {
  return method === 'GET' && path.includes('/data/')
}

/** How many bytes these requests asked for from data objects. */
export function dataBytesRead(requests: readonly S3Request[]): number {
  return requests.filter(isDataRead).reduce((sum, { headers }) => {
    const [first = 0, last = -1] = headers.range?.match(/\d+/g)?.map(Number) ?? []
    return sum + last + 1 - first
  }, 0)
}

export async function allKeys(store: ObjectStore, folder = ''): Promise<string[]> {
  const keys: string[] = []
  for (const name of await store.list(folder)) {
    keys.push(...(name.endsWith('/') ? await allKeys(store, folder + name) : [folder + name]))
  }
  return keys
}
