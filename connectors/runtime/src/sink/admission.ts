// What a sink's state notes of the topics that it reads, as they come and go.
import { FatalError } from '@picomq/connector-sdk'
import type { SinkBlock } from '../config/definition-schema.js'
import type { Run } from '../running/run.js'
import type { ConnectorState } from '../state/connector-state.js'
import { shownName } from '../topics/names.js'
import type { Found } from './discovery.js'
import { groupOf, keyOf, placesOf, standingsOf } from './place.js'

/**
 * Sets where topics that are new to the sink start, and then remembers their ids. `existed` says
 * that they were there before the sink looked; any that comes later is read whole.
 */
export async function admit(
  run: Run,
  state: ConnectorState,
  topics: readonly Found[],
  existed: boolean,
): Promise<void> {
  const signal = run.stopping
  const known = (topic: Found): boolean => state.topics.has(topic.name)
  for (const topic of topics.filter(known)) {
    if (!topic.block.allow_recreated_topics) {
      throw new FatalError(
        `the topic ${shownName(topic.name)} was deleted and created again; ` +
          'set allow_recreated_topics to read it all the same',
      )
    }
    // A last commit for the old topic, which goes by name, may have landed on the new one.
    const starts = placesOf(topic).map((each) => ({ ...each, position: '0' }))
    await run.pico.group(groupOf(run, topic.block)).commit(starts, { signal })
  }

  const unseen = topics.filter((topic) => !known(topic))
  const skipped = new Map<string, { topic: string; partition: number; position: string }[]>()
  for (const standing of await standingsOf(run, unseen, signal)) {
    const { block, topic, partition, committed, start, end } = standing
    if (committed !== undefined) continue
    if (existed && block.auto_offset_reset === 'latest') {
      const [group, skip] = [groupOf(run, block), { topic, partition, position: String(end) }]
      if (!skipped.get(group)?.push(skip)) skipped.set(group, [skip])
    } else {
      // Without this, records that are trimmed before the first commit would go unnoticed.
      state.starts.set(keyOf(standing), existed ? start : 0)
    }
  }
  for (const [group, ends] of skipped) await run.pico.group(group).commit(ends, { signal })
  for (const { name, id } of topics) state.topics.set(name, id)
  await state.save()
}

/** Drops what the state holds of partitions that are gone, so that it does not grow for ever. */
export function forget(state: ConnectorState, found: ReadonlyMap<string, Found>): void {
  const ids = new Set([...found.values()].map(({ id }) => id))
  for (const byPartition of [state.starts, state.batches]) {
    for (const key of byPartition.keys()) {
      if (!ids.has(key.slice(0, key.lastIndexOf('-')))) byPartition.delete(key)
    }
  }
}

/**
 * Migrates a state of format 1, whose records had the id `topic:partition:offset`. Those that may
 * have been written and not committed keep that id, so that their replay is still known as one.
 */
export async function noteLegacyRecords(
  run: Run,
  state: ConnectorState,
  topics: readonly Found[],
  batchRecordsMax: (block: SinkBlock) => number,
): Promise<void> {
  const read = topics.filter(({ name, id }) => state.topics.get(name) === id)
  const ends = (await standingsOf(run, read, run.stopping)).map((standing) => {
    const { block, start, committed = start, end } = standing
    const begunEnd = (state.batches.get(keyOf(standing))?.[1] ?? -1) + 1
    return [keyOf(standing), Math.min(end, Math.max(begunEnd, committed + batchRecordsMax(block)))]
  })
  state.legacy = { untilMs: Date.now(), ends: Object.fromEntries(ends) }
  await state.save()
}
