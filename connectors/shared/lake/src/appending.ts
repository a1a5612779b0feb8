// What the sinks of table formats do alike to append a batch exactly once.

import type { Row } from '@picomq/connector-columns'
import type { Encoded, SinkBatch } from '@picomq/connector-sdk'

const uploadsAtOnce = 8

/** The name under which a table remembers the last offset that it took from a partition. */
export function progressName(key: string, { topicId, partition }: SinkBatch): string {
  return `picomq.${key}.${topicId}.${partition}`
}

export type InTurn = <Result>(task: () => Promise<Result>) => Promise<Result>

/** Runs tasks one by one, so that a sink's own commits to a table never conflict. */
export function takingTurns(): InTurn {
  let last: Promise<unknown> = Promise.resolve()
  return (task) => {
    const result = last.then(task)
    last = result.catch(() => {})
    return result
  }
}

export interface PartitionedRow<Partition> {
  readonly row: Row
  readonly partition: Partition
}

/** Calls `store` with the rows of each partition value, a few at a time. */
export async function storePartitions<Partition, File>(
  items: readonly Encoded<PartitionedRow<Partition>>[],
  store: (partition: Partition, rows: Row[]) => Promise<File>,
): Promise<File[]> {
  const groups = new Map<string, { partition: Partition; rows: Row[] }>()
  for (const { value } of items) {
    const key = JSON.stringify(value.partition, (_, v) => (typeof v === 'bigint' ? `${v}` : v))
    const group = groups.get(key) ?? { partition: value.partition, rows: [] }
    groups.set(key, group)
    group.rows.push(value.row)
  }
  const waiting = [...groups.values()]
  const files: File[] = []
  while (waiting.length > 0) {
    const next = waiting.splice(0, uploadsAtOnce)
    files.push(...(await Promise.all(next.map(({ partition, rows }) => store(partition, rows)))))
  }
  return files
}
