import { type Clock, PicoError } from '@picomq/common'
import { type MetadataBackend, readCounter, readHead, storageIdProperty } from '@picomq/metadata'
import type { ObjectStore } from '@picomq/s3stream'
import { JournalStore } from '../journal/journal-store.js'
import { ClusterFolder, clustersIn, layoutVersion, type Marker } from './cluster-folder.js'

interface Host {
  readonly backend: MetadataBackend
  readonly bucket: ObjectStore
  readonly clock: Clock
  readonly newId: () => string
}

export interface ClusterChoice {
  readonly clusterName: string
  readonly restore: boolean
  /** The id of the cluster to restore, where a store holds several of one name. */
  readonly restoreFrom: string | undefined
}

export interface FoundCluster {
  readonly folder: ClusterFolder
  /** The version of its layout, or 0 if it is yet to be made. */
  readonly layout: number
  /** It is not the database's own, which holds nothing that was ever served, and is to be replaced. */
  readonly adopted?: boolean
}

/** Finds the cluster that the database belongs to, or that it is to be restored from, or names a new one. */
export async function findCluster(host: Host, choice: ClusterChoice): Promise<FoundCluster> {
  const { backend, bucket, clock, newId } = host
  // In this order, since a node that starts beside this one names its cluster in the database, then
  // writes the marker, and only then makes a stream.
  const [streams, { published }] = await backend.read((tables) =>
    Promise.all([readCounter(tables, 'streamId'), readHead(tables)]),
  )
  let own = await ownCluster(host, choice)
  if (own?.layout) return own
  const clusters = await clustersIn(bucket)
  own = await ownCluster(host, choice)
  if (own?.layout) return own

  if (own) {
    const journal = new JournalStore(own.folder.store)
    const begunHere = (await journal.list(0)).length > 0 || (await journal.newestSnapshot())
    if (streams > 0 || (published.position > 0 && !begunHere)) {
      throw new PicoError(
        'conflict',
        `the metadata database belongs to the cluster ${own.folder.id}, and ${bucket.location} has no ${own.folder.id}/cluster.json: point --storage at the bucket that this database was used with`,
      )
    }
  }
  if (clusters.length > 0 || choice.restoreFrom) {
    return {
      folder: new ClusterFolder(bucket, choose(host, clusters, choice)),
      layout: layoutVersion,
      adopted: true,
    }
  }
  if (own) return own
  const calls = [
    { name: 'identifyCluster', args: { candidate: newId(), name: choice.clusterName } },
  ]
  await backend.commit({ calls, nowMs: clock.now(), mark: newId(), seen: [] })
  return findCluster(host, choice)
}

async function ownCluster(
  { backend, bucket }: Host,
  { clusterName, restoreFrom }: ClusterChoice,
): Promise<FoundCluster | undefined> {
  const [id, name] = await backend.read(({ properties }) =>
    Promise.all([
      properties.find({ name: storageIdProperty }),
      properties.find({ name: 'clusterName' }),
    ]),
  )
  if (!id) return undefined
  if (name?.value !== clusterName) {
    throw new PicoError(
      'conflict',
      `the metadata database belongs to the cluster "${name?.value}", but --cluster-id is "${clusterName}"`,
    )
  }
  if ((restoreFrom ?? id.value) !== id.value) {
    throw new PicoError(
      'conflict',
      `the metadata database belongs to the cluster ${id.value}, but --restore-from is ${restoreFrom}: restore into an empty database`,
    )
  }
  const folder = new ClusterFolder(bucket, id.value)
  return { folder, layout: (await folder.readMarker())?.version ?? 0 }
}

function choose(
  { backend, bucket }: Host,
  clusters: readonly (Marker & { id: string })[],
  { clusterName, restore, restoreFrom }: ClusterChoice,
): string {
  const refuse = (message: string): never => {
    throw new PicoError('conflict', message)
  }
  const held = `${bucket.location} holds ${clusters.map(({ id, name }) => `the cluster "${name}" (${id})`).join(' and ') || 'no cluster'}`
  if (!restore) {
    refuse(
      `${held}, but the metadata database ${backend.location} is empty. Start with --restore to fill it from the bucket, or give the right --meta-url. To start a separate cluster, give --storage a folder or a prefix of its own`,
    )
  }
  const [chosen, another] = clusters.filter(
    ({ id, name }) => name === clusterName && id === (restoreFrom ?? id),
  )
  if (!chosen || another)
    return refuse(
      `${held}. Say which to restore: give its name as --cluster-id, and its id as --restore-from`,
    )
  if (chosen.version < layoutVersion) {
    refuse(
      `the cluster ${chosen.id} in ${bucket.location} was written by PicoMQ 0.1 and has no journal to restore from: start once on its metadata database, or on a backup of that`,
    )
  }
  return chosen.id
}
