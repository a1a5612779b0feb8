import { hasCode } from '@picomq/common'
import type { IncarnationRow, Metadata } from '@picomq/metadata'
import type { Wal } from '@picomq/s3stream'
import { register } from '../cluster/registration.js'
import { Bucket } from '../storage/bucket.js'
import { identifyCluster } from '../storage/identity.js'
import { checkClock } from './check-clock.js'
import type { ServiceOptions, ServiceSurroundings } from './options.js'
import type { SteadyClock } from './steady-clock.js'

/** What a node has found or made before it can be put together. */
export interface Foundations {
  readonly metadata: Metadata
  readonly bucket: Bucket
  readonly wal: Wal
  readonly storageId: string
  readonly self: IncarnationRow
}

/** Checks that the database, the bucket and the WAL belong together, and only then registers. */
export async function layFoundations(
  world: ServiceSurroundings & { clock: SteadyClock },
  options: ServiceOptions,
  metadata: Metadata,
): Promise<Foundations> {
  const { clock, logger, newId } = world
  const storageId = await identifyCluster(metadata, {
    candidate: newId(),
    name: options.clusterName,
  })
  const bucket = await Bucket.open(
    { whole: world.bucket, metadata, logger },
    { ...options, storageId },
  )
  await checkClock(metadata, clock)
  const wal = await world.openWal(storageId)
  const run = { id: newId(), walId: await wal.identify(newId()), walLocation: wal.location }
  await wal.marks.put(run.id)
  const self = await register({ metadata, clock, options }, run).catch(async (error) => {
    // After any other failure the run may be registered, and its takeover will look for the mark.
    if (hasCode(error, 'conflict')) await wal.marks.delete(run.id).catch(() => {})
    throw error
  })
  return { metadata, bucket, wal, storageId, self }
}
