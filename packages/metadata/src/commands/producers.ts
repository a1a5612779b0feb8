import type { StreamFlush } from '@picomq/s3stream'
import type { StreamSummary } from '../rows.js'
import { type Producer, type ProducerKey, producerIdleMs } from '../stream-state.js'
import type { Transaction } from '../transaction.js'
import { inWaves } from './waves.js'

/**
 * Writes the producers that a flush has changed, of a stream that has `count` of them. Each new one
 * pays for forgetting two that have been idle for long enough, so a quiet stream forgets nobody.
 */
export async function storeProducers(
  tx: Transaction,
  { streamId, epoch, lastSlot: slot, lastTimeMs }: StreamFlush,
  { changed, count }: { changed: readonly [ProducerKey, Producer][]; count: number },
): Promise<void> {
  let added = 0
  await inWaves(changed, async ([key, value]) => {
    const stored = count > 0 && (await tx.producers.pick({ streamId, key }, ['epoch', 'slot']))
    const changes = { timeMs: value[1], epoch, slot, value }
    if (!stored) {
      added++
      await tx.producers.insert({ streamId, key, ...changes })
    } else if ((epoch - stored.epoch || slot - stored.slot) > 0) {
      // Otherwise another takeover, which has walked further, has been here first.
      await tx.producers.update({ streamId, key }, changes)
    }
  })
  if (added === 0) return
  const idle = { streamId, timeMs: { lte: lastTimeMs - producerIdleMs } }
  const forgotten =
    count > 0 ? await tx.producers.skim(idle, { orderBy: ['timeMs'], limit: 2 * added }) : []
  await Promise.all([
    inWaves(forgotten, ({ key }) => tx.producers.delete({ streamId, key })),
    tx.streams.update({ id: streamId }, { producers: count + added - forgotten.length }),
  ])
}

/** Drops up to `limit` producers of a deleted stream, and gives whether those were the last. */
export async function dropProducers(
  tx: Transaction,
  { id: streamId, producers }: StreamSummary,
  limit: number,
): Promise<boolean> {
  if (producers === 0) return true
  const some = await tx.producers.skim({ streamId }, { orderBy: ['key'], limit })
  const last = some.at(-1)
  if (last) await tx.producers.delete({ streamId, key: { lte: last.key } })
  return some.length < limit
}
