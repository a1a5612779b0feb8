import { gunzipSync } from 'node:zlib'
import { hasCode } from '@picomq/common'
import type { Session } from '@picomq/server'
import { Violation } from './model.js'
import { expected, type Stage } from './workload.js'
import type { Cluster } from './world/cluster.js'

const prefix = '/erased/'
export const erasedName = `${prefix}secret-name`
const body = Buffer.from('secret-record')
const patienceMs = 120_000

/** A user writes beside the others, and is then erased while the faults go on. */
export async function runErasure(stage: Stage, cluster: Cluster): Promise<void> {
  const { scheduler, random, untilMs, trace } = stage
  const call = <Result>(request: (session: Session) => Promise<Result>): Promise<Result> =>
    cluster.call(random.pick(cluster.nodes), request)

  /** A create whose outcome is unknown may land after the erasure, and makes a new topic then. */
  let mayReturn = false
  const write = async (): Promise<unknown> => {
    const records = [{ key: null, headers: [], body }]
    try {
      return await call(async (session) =>
        (await session.open(erasedName, 0, 'append')).append({ records }),
      )
    } catch (error) {
      if (!hasCode(error, 'not_found')) throw error
    }
    return call((session) => session.create(erasedName, {})).catch((error) => {
      mayReturn ||= hasCode(error, 'outcome_unknown')
      throw error
    })
  }
  for (const stopMs = random.int(1000, untilMs); scheduler.nowMs < stopMs; ) {
    await write().catch(expected)
    await scheduler.sleep(random.int(1, 200))
  }
  if (random.chance(0.3)) await call((session) => session.delete(erasedName)).catch(expected)

  // Here a request can outlast the grace period, and then nothing knows of the object that it leaves.
  const { objects, deleted } = cluster.store
  const before = [...objects].filter(([key]) => !(key.includes('/data/') && deleted.has(key)))
  const deadlineMs = untilMs + patienceMs
  for (let id: number | undefined, state = ''; state !== 'done'; ) {
    if (scheduler.nowMs > deadlineMs) throw new Violation(`an erasure does not end: ${state}`)
    await scheduler.sleep(300)
    const report = await call(({ admin: { erasures } }) =>
      id === undefined ? erasures.begin(prefix, { includeForks: false }) : erasures.get(id),
    ).catch(expected)
    if (typeof report === 'string') continue
    id = report.id
    state = report.fault ?? report.stage
    trace(`erasure ${id}: ${state}`)
  }

  // What was written since may be a request that was given up and landed late, which is swept later.
  for (const [key, bytes] of before) {
    if (objects.get(key) !== bytes) continue
    const plain = /\/(journal|snapshot)/.test(key) ? gunzipSync(bytes) : bytes
    if (plain.includes(body) || plain.includes(erasedName))
      throw new Violation(`${key} has outlived the erasure of what it holds`)
  }
  const lookUp = call((session) => session.topic(erasedName, { current: true }))
  const revived = await lookUp.catch(expected)
  if (typeof revived !== 'string' && !mayReturn) throw new Violation('an erased topic is back')
}
