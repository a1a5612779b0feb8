import { messageOf, pause } from '@picomq/connector-sdk'
import pLimit from 'p-limit'
import type { Run } from '../running/run.js'
import { findTopic } from '../topics/client.js'
import { type Discovery, type Found, scanIntervalMs } from './discovery.js'
import { standingsOf } from './place.js'

/** How often a topic is looked at within its TTL. */
const visitsPerTtl = 4
const pauseMsMin = 200

/** `ttlMs` is infinite for a topic that has none. */
interface Watched {
  readonly ttlMs: number
  dueAtMs: number
}

/**
 * Keeps each topic with a TTL alive for as long as it holds records that the sink has not
 * committed. The sink's own reads do not count as use. This goes on while the sink cannot open its
 * target, and after it has stopped in error.
 */
export async function keepUndeliveredAlive(run: Run, discovery: Discovery): Promise<void> {
  const { pico, dismissed: signal } = run
  const inTurn = pLimit(16)
  let watched = new Map<string, Watched>()

  async function watch({ name, id }: Found): Promise<[string, Watched]> {
    const known = watched.get(id)
    if (known) return [id, known]
    const ttlSeconds = (await inTurn(() => findTopic(pico, name, signal)))?.ttlSeconds ?? Infinity
    return [id, { ttlMs: ttlSeconds * 1000, dueAtMs: ttlSeconds === Infinity ? Infinity : 0 }]
  }

  async function visit(): Promise<void> {
    const topics = [...(await discovery.topics()).values()]
    watched = new Map(await Promise.all(topics.map(watch)))
    const nowMs = performance.now()
    const due = topics.filter(({ id }) => (watched.get(id) as Watched).dueAtMs <= nowMs)
    const behind = (await standingsOf(run, due, signal)).filter(
      ({ committed = 0, start, end }) => Math.max(committed, start) < end,
    )
    await Promise.all(
      behind.map(({ topic, partition }) =>
        inTurn(() => pico.stream(topic).read('now', { partition, signal })),
      ),
    )
    for (const { id } of due) {
      const entry = watched.get(id) as Watched
      entry.dueAtMs = nowMs + entry.ttlMs / visitsPerTtl
    }
  }

  while (!signal.aborted) {
    // The sink's own scan meets the same faults, and reports them.
    await visit().catch((error) => run.log.debug(`Cannot keep topics alive: ${messageOf(error)}`))
    let waitMs = scanIntervalMs / 2
    for (const { dueAtMs } of watched.values()) {
      waitMs = Math.min(waitMs, dueAtMs - performance.now())
    }
    await pause(Math.max(waitMs, pauseMsMin), signal)
  }
}
