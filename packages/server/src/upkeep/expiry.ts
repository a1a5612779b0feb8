import type { TopicRow } from '@picomq/metadata'
import type { Removal } from '../topics/removal.js'
import type { UpkeepHost } from './host.js'

const topicsPerStep = 500
const revisitMs = 1000

/** Expires some topics, and finishes creates and deletes that were left half done. */
export async function settleDueTopics(
  { metadata, clock }: UpkeepHost,
  removal: Removal,
): Promise<boolean> {
  const due = await metadata.read(({ topics }) =>
    topics.select(
      { dueAtMs: { lte: clock.now() } },
      { orderBy: ['dueAtMs'], limit: topicsPerStep },
    ),
  )
  const settle = async (topic: TopicRow): Promise<void> => {
    if (await (topic.state === 'live' ? removal.expire(topic) : removal.finish(topic))) return
    const { id, state, dueAtMs } = topic
    await metadata.execute('postponeTopic', { seen: { id, state, dueAtMs }, delayMs: revisitMs })
  }
  const failed = (await Promise.allSettled(due.map(settle))).find(
    ({ status }) => status === 'rejected',
  )
  if (failed?.status === 'rejected') throw failed.reason
  return due.length > 0
}
