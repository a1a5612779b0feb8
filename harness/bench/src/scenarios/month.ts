import { setTimeout as sleep } from 'node:timers/promises'
import { hasCode } from '@picomq/common'
import { type HurriedNode, hurry, startHurriedNode } from '../load/hurried-node.js'
import { short } from '../load/payloads.js'
import { countRows, dueForCompaction } from '../load/rows.js'
import { inParallel } from '../load/timing.js'
import { formatNumber } from '../report/numbers.js'
import type { Figures, Scenario } from '../scenario.js'

const appendsPerSecond = 500
const days = 30
const records = [{ key: null, headers: [], body: Buffer.from(short.body) }]
const levels = ['range rows', 'topics', 'objects', 'MiB in the bucket', 'requests a MiB'] as const
const backlogs = {
  compaction: () => dueForCompaction,
  retention: (nowMs: number) => `pico_streams where retain_at_ms <= ${nowMs}`,
  reclaiming: () => 'pico_streams where reclaim_at_ms is not null',
  expiry: (nowMs: number) => `pico_topics where due_at_ms <= ${nowMs}`,
  rewriting: (nowMs: number) => `pico_objects where inspect_at_ms <= ${nowMs}`,
  collection: () => 'pico_objects where dead_at_ms is not null',
}

function sample({ folder, store, clock, counts }: HurriedNode, appends: number): Figures {
  const bytes = [...store.objects.values()].reduce((sum, { length }) => sum + length, 0)
  const { requests } = counts
  counts.requests = 0
  const due = Object.entries(backlogs).map(([name, rows]) => [
    name,
    countRows(folder, rows(clock.now())),
  ])
  return {
    'range rows': countRows(folder, 'pico_ranges'),
    topics: countRows(folder, 'pico_topics'),
    objects: store.objects.size,
    'MiB in the bucket': bytes / 2 ** 20,
    'requests a MiB': requests / ((appends * short.body.length) / 2 ** 20),
    ...Object.fromEntries(due),
  }
}

const mean = (samples: readonly Figures[], name: string): number =>
  samples.reduce((sum, one) => sum + (one[name] as number), 0) / samples.length

export default {
  title: 'A month in an hour',
  method: `The service runs within the benchmark, on SQLite and a bucket in memory, while its time of day
    runs ${hurry} times too fast. It has a million streams, which keep one or three days. Each second it
    flushes, and takes ${appendsPerSecond} appends of 100 bytes: half go to the busiest 6% of the streams, and
    a tenth to topics with a TTL of two days, which are made when they are missing. Each figure is sampled
    daily. Growth is the mean of the last ten days over that of the ten before, and a backlog is the
    mean count of rows that are due in the last ten.`,
  runs: 1,
  subjects: {
    async PicoMQ(trial) {
      const node = await startHurriedNode(trial)
      const { session } = node
      const streams = trial.scaled(1_000_000)
      const daySeconds = trial.scaled(86_400 / hurry, 4)
      const dayMs = daySeconds * 1000 * hurry
      await inParallel({ count: streams, width: 1024 }, (index) =>
        session.create(`/kept/${index}`, {
          settings: { retentionMs: (index % 2 ? 1 : 3) * dayMs },
        }),
      )

      async function append(name: string): Promise<void> {
        try {
          await (await session.open(name, 0, 'append')).append({ records })
        } catch (error) {
          if (hasCode(error, 'not_found'))
            await session.create(name, { settings: { ttlMs: 2 * dayMs } })
          else if (!hasCode(error, 'unavailable')) throw error
          await append(name)
        }
      }
      // A stream's id says nothing about how busy it is.
      const pick = (): string =>
        `/${Math.random() < 0.1 ? 'passing' : 'kept'}/${(Math.floor(streams * Math.random() ** 4) * 7919) % streams}`

      const samples: Figures[] = []
      const startMs = performance.now()
      for (let second = 1; samples.length < days; second++) {
        await Promise.all(Array.from({ length: appendsPerSecond }, () => append(pick())))
        await sleep(Math.max(0, startMs + 1000 * second - performance.now()))
        if (second % daySeconds > 0) continue
        const today = sample(node, daySeconds * appendsPerSecond)
        const figures = Object.entries(today).map(([name, n]) => `${name} ${formatNumber(n)}`)
        console.error(`day ${samples.push(today)}: ${figures.join('; ')}`)
      }
      const [middle, last] = [samples.slice(10, 20), samples.slice(20)]
      return Object.fromEntries([
        ...levels.map((name) => [name, mean(last, name)]),
        ...levels.map((name) => [`growth of ${name}`, mean(last, name) / mean(middle, name)]),
        ...Object.keys(backlogs).map((name) => [`backlog of ${name}`, mean(last, name)]),
        ['seconds behind', (performance.now() - startMs) / 1000 - days * daySeconds],
      ])
    },
  },
  targets: [
    ...levels.map((name) => ({ label: `growth of ${name}`, atMost: 1.15 })),
    // No more than ten seconds of the load.
    ...Object.keys(backlogs).map((name) => ({
      label: `backlog of ${name}`,
      atMost: 10 * appendsPerSecond,
    })),
  ].map(({ label, atMost }) => ({ label, atMost, value: (median) => median('PicoMQ', label) })),
} satisfies Scenario
