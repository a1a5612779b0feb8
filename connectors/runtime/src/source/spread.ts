import type { StreamInfo } from '@picomq/client'
import type { Run } from '../running/run.js'
import type { ConnectorState } from '../state/connector-state.js'
import { findTopic } from '../topics/client.js'

/**
 * How many partitions of a topic an `ordered` source uses. The number never changes, since a key
 * that moved could overtake its own earlier records. A topic that has records, and is not in the
 * state, got them all in partition 0: it had no other, or they had no keys.
 */
export async function fixedSpread(
  run: Run,
  state: ConnectorState,
  topic: StreamInfo,
): Promise<number> {
  if (topic.partitions === 1) return 1
  if (!state.spreads.has(topic.id)) {
    const first = await findTopic(run.pico, topic.name, run.aborted, 0)
    if (Number(first?.next ?? 0) > 0) return 1
    state.spreads.set(topic.id, topic.partitions)
  }
  await state.save()
  return state.spreads.get(topic.id) as number
}
