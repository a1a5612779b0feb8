import { setImmediate as nextTurn } from 'node:timers/promises'
import { type Source, type SourceBatch, stringifyJson } from '@picomq/connector-sdk'
import type { Run } from '../running/run.js'
import type { ConnectorState } from '../state/connector-state.js'
import type { Hold } from './hold.js'
import { Intake } from './intake.js'
import { fixedSpread } from './spread.js'

/** Polls, appends, saves and acknowledges, one batch at a time, until the run stops. */
export async function runSource(
  run: Run,
  source: Source,
  state: ConnectorState,
  hold: Hold,
): Promise<void> {
  const { meter, stopping } = run
  const { erases, ordered } = source
  const intake = new Intake(run, {
    erases,
    ordered,
    spreadOf: ordered ? (topic) => fixedSpread(run, state, topic) : undefined,
  })

  async function poll(): Promise<SourceBatch> {
    try {
      return await run.persist(() => meter.time('poll', () => source.poll()), stopping)
    } catch (error) {
      // To a process that has been replaced, its successor's progress looks like a gap.
      if (!stopping.aborted) await hold.confirm({ now: true })
      throw error
    }
  }

  await run.persist(() => intake.prepare(), stopping)
  run.started()
  let saved = stringifyJson(state.source)
  while (!stopping.aborted) {
    const { schema, records, state: reached } = await poll()
    if (records.length > 0) {
      await hold.confirm({ now: true })
      meter.count('produced', records.length)
      await intake.store(records.map((record) => ({ record, schema })))
    }
    await hold.confirm()
    if (reached !== undefined && stringifyJson(reached) !== saved) {
      state.source = reached
      saved = stringifyJson(reached)
      await run.persist(() => meter.time('state_save', () => state.save()))
      await hold.confirm()
    }
    await run.persist(async () => source.ack())
    // A source that never waits must not starve the rest of the process.
    await nextTurn()
  }
}
