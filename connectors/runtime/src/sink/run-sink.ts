import { pause, type Sink } from '@picomq/connector-sdk'
import type { SinkBlock } from '../config/definition-schema.js'
import type { BodyCodec } from '../formats/body.js'
import type { Run } from '../running/run.js'
import type { ConnectorState } from '../state/connector-state.js'
import { shownName } from '../topics/names.js'
import { admit, forget, noteLegacyRecords } from './admission.js'
import type { Limits } from './backlog.js'
import { Budget } from './budget.js'
import { type Discovery, type Found, scanIntervalMs } from './discovery.js'
import { GroupReader, type StartPump } from './group-reader.js'
import { PartitionPump } from './partition-pump.js'
import { groupOf, keyOf } from './place.js'
import { rangeOf, Writer } from './writer.js'

function limitsOf({ batchLimits, batchDefaults }: Sink, block: SinkBlock): Limits {
  const { batch_length: length, poll_interval: intervalMs } = block
  const usual = batchLimits ?? batchDefaults ?? { records: 1000 }
  const { records = Infinity, bytes = Infinity, ageMs = intervalMs ?? 100 } = usual
  if (batchLimits) return { records, bytes, ageMs }
  return { records: length ?? records, bytes, ageMs: intervalMs ?? ageMs }
}

function pumpStarter(run: Run, sink: Sink, state: ConnectorState): StartPump {
  const { definition, codecs } = run.plan
  const writer = new Writer(run, sink, state)
  const budget = new Budget(definition.max_buffer_bytes)
  const save = (signal: AbortSignal): Promise<void> =>
    run.persist(() => run.meter.time('state_save', () => state.save()), signal)
  return ({ block }, { place, position }, seat) => {
    const codec = codecs[(definition.topics as SinkBlock[]).indexOf(block)] as BodyCodec
    const key = keyOf(place)
    return new PartitionPump(run, {
      place,
      position: position === 'beginning' ? String(state.starts.get(key) ?? position) : position,
      budget,
      limits: limitsOf(sink, block),
      begun: sink.stableBatches ? state.batches.get(key) : undefined,
      skipsLost: block.skip_lost_records,
      confirm: seat.confirm,
      async write(records, signal) {
        if (sink.stableBatches) {
          state.batches.set(key, rangeOf(records))
          await save(signal)
        }
        await writer.write({ place, codec, records }, signal)
      },
      async commit(next, signal) {
        await run.persist(() => run.meter.time('commit', () => seat.commit(next, signal)), signal)
        // The batch is over, and the state says so from its next save.
        state.batches.delete(key)
        if (state.starts.delete(key)) await save(signal)
      },
    })
  }
}

/** Looks for the sink's topics, and pumps their partitions, until the run stops. */
export async function runSink(
  run: Run,
  sink: Sink,
  state: ConnectorState,
  discovery: Discovery,
): Promise<void> {
  const blocks = run.plan.definition.topics as SinkBlock[]
  const startPump = pumpStarter(run, sink, state)
  const groups = new Set(blocks.map((block) => groupOf(run, block)))
  const readers = new Map(
    [...groups].map((group) => [group, new GroupReader(run, group, startPump)]),
  )
  const { stopping } = run

  async function scan(first: boolean): Promise<Map<string, Found>> {
    const found = await run.persist(() => discovery.topics({ fresh: true }), stopping)
    const topics = [...found.values()]
    if (first && state.loadedFormat === 1) {
      const recordsMax = (block: SinkBlock): number => limitsOf(sink, block).records
      await run.persist(() => noteLegacyRecords(run, state, topics, recordsMax), stopping)
    }
    for (const reader of readers.values()) {
      await reader.retire(({ topic, topicId }) => found.get(topic)?.id !== topicId)
    }
    forget(state, found)
    const changed = topics.filter(({ name, id }) => state.topics.get(name) !== id)
    if (changed.length > 0) await run.persist(() => admit(run, state, changed, first), stopping)
    for (const [group, reader] of readers) {
      await reader.follow(topics.filter(({ block }) => groupOf(run, block) === group))
    }
    return found
  }

  try {
    const found = await scan(true)
    for (const name of blocks.flatMap(({ topics }) => topics)) {
      if (!found.has(name)) run.log.warn(`Waiting for the topic ${shownName(name)} to be created`)
    }
    run.started()
    while (!stopping.aborted) {
      await pause(scanIntervalMs, stopping)
      await scan(false)
    }
  } catch (error) {
    run.fail(error)
  }
  await Promise.all([...readers.values()].map((reader) => reader.close()))
}
