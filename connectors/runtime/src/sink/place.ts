import pLimit from 'p-limit'
import type { SinkBlock } from '../config/definition-schema.js'
import type { Run } from '../running/run.js'
import { findTopic } from '../topics/client.js'
import type { Found } from './discovery.js'

/** One partition of one topic. */
export interface Place {
  /** The HTTP name. */
  readonly topic: string
  readonly topicId: string
  readonly partition: number
}

/** A partition with the positions that a sink goes by. */
export interface Standing extends Place {
  readonly block: SinkBlock
  readonly committed: number | undefined
  /** The first record that is still kept. */
  readonly start: number
  readonly end: number
}

export function keyOf({ topicId, partition }: Place): string {
  return `${topicId}-${partition}`
}

export function groupOf(run: Run, block: SinkBlock): string {
  return block.consumer_group ?? `picomq-connect-sink-${run.plan.definition.key}`
}

export function placesOf({ name, id, partitions }: Found): Place[] {
  return Array.from({ length: partitions }, (_, partition) => ({
    topic: name,
    topicId: id,
    partition,
  }))
}

/** Where the sink stands in each partition of the topics. One that has gone is left out. */
export async function standingsOf(
  run: Run,
  topics: readonly Found[],
  signal: AbortSignal,
): Promise<Standing[]> {
  const committed = new Map<string, number>()
  for (const group of new Set(topics.map(({ block }) => groupOf(run, block)))) {
    for (const { topic, partition, position } of await run.pico.group(group).offsets({ signal })) {
      committed.set(`${group}\n${partition}${topic}`, Number(position))
    }
  }
  const inTurn = pLimit(16)
  const standings = topics.flatMap((topic) =>
    placesOf(topic).map(async (place): Promise<Standing[]> => {
      const { name, block } = topic
      const info = await inTurn(() => findTopic(run.pico, name, signal, place.partition))
      if (info?.id !== place.topicId) return []
      const position = committed.get(`${groupOf(run, block)}\n${place.partition}${name}`)
      const bounds = { start: Number(info.start), end: Number(info.next) }
      return [{ ...place, ...bounds, block, committed: position }]
    }),
  )
  return (await Promise.all(standings)).flat()
}
