import { storageIdProperty } from '../queries.js'
import type { Change } from '../rows.js'
import type { Transaction } from '../transaction.js'
import { requireLive } from './rules.js'

/** The first caller's `candidate` becomes the cluster's random id. */
export async function identifyCluster(
  tx: Transaction,
  { candidate, name }: { candidate: string; name: string },
): Promise<void> {
  if (await tx.properties.find({ name: storageIdProperty })) return
  await tx.properties.insert({ name: storageIdProperty, value: candidate })
  await tx.properties.insert({ name: 'clusterName', value: name })
}

/** Tells every node something, and stores nothing. */
export async function announce(
  tx: Transaction,
  { by, change }: { by?: string; change: Change },
): Promise<void> {
  if (by !== undefined) await requireLive(tx, by)
  tx.announce(change)
}

/** Every commit notes how far the journal has been published. This makes one for that alone. */
export async function notePublished(_tx: Transaction, _args: null): Promise<void> {}

/** Reserves `count` Kafka producer ids, or one, that were never given before. Gives the last. */
export function nextProducerId(tx: Transaction, count: number | null): Promise<number> {
  return tx.add('producerId', count ?? 1)
}

/** Accepts a database of format 1 that is older than its bucket, whose newest note is `position`. */
export async function acceptRollback(
  tx: Transaction,
  { position }: { position: number },
): Promise<void> {
  const behind = position - (await tx.add('formerLogPosition', 0))
  if (behind <= 0) return
  await tx.add('formerLogPosition', behind)
  // Clients may still hold producer ids that this database has forgotten giving out. A commit of
  // that format gave at most 256.
  await tx.add('producerId', behind * 256)
}
