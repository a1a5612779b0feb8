import { PicoError } from '@picomq/common'
import { callsPerCommitMax } from '../backend.js'
import type { Transaction } from '../transaction.js'

/** Gives the cluster's random id. The first caller's `candidate` becomes the id. */
export async function identifyCluster(
  tx: Transaction,
  { candidate, name }: { candidate: string; name: string },
): Promise<string> {
  const stored = await tx.properties.find({ name: 'clusterId' })
  if (!stored) {
    await tx.properties.insert({ name: 'clusterId', value: candidate })
    await tx.properties.insert({ name: 'clusterName', value: name })
    return candidate
  }
  const storedName = (await tx.properties.find({ name: 'clusterName' }))?.value
  if (storedName !== name) {
    throw new PicoError(
      'conflict',
      `the metadata database belongs to the cluster "${storedName}", but --cluster-id is "${name}"`,
    )
  }
  return stored.value
}

/** Gives a Kafka producer id that the cluster has never given before. */
/** Reserves `count` ids, or one, and gives the last of them. */
export function nextProducerId(tx: Transaction, count: number | null): Promise<number> {
  return tx.add('producerId', count ?? 1)
}

/** Accepts a database that is older than its bucket, whose newest note is at `position`. */
export async function acceptRollback(
  tx: Transaction,
  { position }: { position: number },
): Promise<void> {
  const behind = position - (await tx.add('logPosition', 0))
  if (behind <= 0) return
  await tx.add('logPosition', behind)
  // Clients may still hold producer ids that this database has forgotten giving out.
  await tx.add('producerId', behind * callsPerCommitMax)
}

/** Drops a bounded number of log rows that are older than `beforeMs`. */
export async function trimLog(tx: Transaction, { beforeMs }: { beforeMs: number }): Promise<void> {
  const oldest = await tx.log.select({}, { orderBy: ['position'], limit: 1000 })
  const last = oldest.findLast(({ atMs }) => atMs < beforeMs)
  if (!last) return
  await tx.log.delete({ position: { lte: last.position } })
  await tx.add('logTrimmed', last.position - (await tx.add('logTrimmed', 0)))
}
