import { hasCode, PicoError } from '@picomq/common'
import { type IncarnationRow, Metadata, storageIdProperty } from '@picomq/metadata'
import type { ObjectStore, Wal } from '@picomq/s3stream'
import { register } from '../cluster/registration.js'
import { JournalStore } from '../journal/journal-store.js'
import { Publisher } from '../journal/publisher.js'
import { reconcile } from '../journal/reconcile.js'
import { hold } from '../journal/rivals.js'
import { Snapshots } from '../journal/snapshots.js'
import { type ClusterFolder, clustersIn, layoutVersion } from '../storage/cluster-folder.js'
import { findCluster } from '../storage/find-cluster.js'
import { dropNotes, requireNoRollback } from '../storage/layout-1.js'
import { checkClock } from './check-clock.js'
import type { LifeCycle } from './life-cycle.js'
import type { ServiceOptions, ServiceSurroundings } from './options.js'
import type { SteadyClock } from './steady-clock.js'

/** What a node has found or made before it can be put together. */
export interface Foundations {
  readonly metadata: Metadata
  /** The cluster's part of the bucket. */
  readonly store: ObjectStore
  readonly storageId: string
  readonly wal: Wal
  readonly publisher: Publisher
  readonly snapshots: Snapshots
  readonly self: IncarnationRow
  /** Whether the takeovers of this start may pass holes in the WAL. */
  readonly acceptLoss: boolean
  /** Resolves once the bucket has this run, and can restore it. It may take long, so beat meanwhile. */
  enterBucket(): Promise<void>
}

/** Checks that the database, the bucket and the WAL belong together, and only then registers. */
export async function layFoundations(
  world: ServiceSurroundings & { clock: SteadyClock },
  options: ServiceOptions,
  life: LifeCycle,
): Promise<Foundations> {
  const { backend, clock, logger, newId, conditionalWrites } = world
  const { folder, layout, adopted = false } = await findCluster(world, options)
  const { store, id: storageId } = folder
  const journal = new JournalStore(store)
  const host = { backend, journal, store, clock, logger, newId, acceptLoss: options.acceptLoss }
  const { head, published, snapshot, contested } = await reconcile(host, {
    restore: options.restore,
    isNew: layout === 0,
    adopted,
  })
  if (contested) void hold(host, life.signal('running'))

  const metadata = new Metadata(backend, world, head)
  life.onEnd('running', () => metadata.stop())
  const cluster = await metadata.read(({ properties }) =>
    properties.find({ name: storageIdProperty }),
  )
  if (cluster?.value !== storageId)
    throw new PicoError('unavailable', `${backend.location} was replaced while this node started`)
  if (layout === 1 && !snapshot) await requireNoRollback({ store, metadata, logger }, options)
  await checkClock(metadata, clock)
  const wal = await world.openWal(storageId)
  const run = { id: newId(), walId: await wal.identify(newId()), walLocation: wal.location }
  await wal.marks.put(run.id)
  const self = await register({ metadata, clock, store, wal, options, newId }, run).catch(
    async (error) => {
      // After any other failure the run may be registered, and its takeover will look for the mark.
      if (hasCode(error, 'conflict')) await wal.marks.delete(run.id).catch(() => {})
      throw error
    },
  )

  // No sooner: on a copy of the store, this node would publish the cluster's commits to the copy.
  const intervalMs = options.journalIntervalMs
  const publisher = new Publisher({ ...host, metadata, intervalMs, conditionalWrites }, published)
  life.onEnd('running', () => publisher.stop(life.failure))
  metadata.journal = publisher
  metadata.onFenced = life.fail
  const snapshots = new Snapshots({ ...host, metadata, incarnation: self.id }, snapshot)

  async function enterBucket(): Promise<void> {
    await metadata.publish()
    if (layout === layoutVersion) return
    if (!snapshot) await snapshots.take()
    await folder.writeMarker(options.clusterName)
    await (layout === 0 ? requireAlone(world.bucket, folder) : dropNotes(store))
    await snapshots.collect()
  }
  // An old database looks for slots that have since been flushed and deleted.
  const acceptLoss = options.acceptLoss || (layout === 1 && options.allowMetadataRollback)
  return { metadata, store, storageId, wal, publisher, snapshots, self, acceptLoss, enterBucket }
}

/** Two empty databases that start at the same moment on an empty store each find it empty. */
async function requireAlone(bucket: ObjectStore, folder: ClusterFolder): Promise<void> {
  if ((await clustersIn(bucket)).every(({ id }) => id === folder.id)) return
  await folder.removeMarker()
  throw new PicoError(
    'conflict',
    `a node with another metadata database has just begun a cluster in ${bucket.location}: give both the same Postgres database, or each its own --storage`,
  )
}
