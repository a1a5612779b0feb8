import { setTimeout as sleep } from 'node:timers/promises'
import { startPostgres } from '@picomq/harness-services'
import { slowBucketMethod, startSlowBucket } from '../load/bucket.js'
import { startPico } from '../load/pico.js'
import { Topics } from '../load/topics.js'
import type { Scenario } from '../scenario.js'

const perSecond = 150
const early = 'alive, second third'
const late = 'alive, last third'

export default {
  title: 'Expiry that keeps up',
  method: `${slowBucketMethod} On Postgres, 150 topics with a TTL of 2 s are created each second for 45 s.
    The figures are the mean number that exist, of which 300 are not yet due.`,
  runs: 1,
  subjects: {
    async PicoMQ(trial) {
      const metaUrl = await trial.use(await startPostgres()).createDatabase()
      const { node } = await startPico(trial, {
        metaUrl,
        storage: (await startSlowBucket(trial)).uri,
      })
      const topics = trial.use(new Topics(node.url, { 'pico-ttl': '2' }))
      const third = Math.round(trial.scaled(15, 5))
      const startedMs = Date.now()
      const creates: Promise<unknown>[] = []
      const counts: Promise<number>[] = []
      const alive = async (): Promise<number> =>
        ((await (await fetch(`${node.adminUrl}/admin/cluster`)).json()) as { topics: number })
          .topics
      for (let at = 0; at < 3 * third * perSecond; at++) {
        await sleep(Math.max(startedMs + (1000 * at) / perSecond - Date.now(), 0))
        creates.push(topics.call('PUT', `/bench/${at}`))
        if (at % perSecond === 0) counts.push(alive())
      }
      await Promise.all(creates)
      const seen = await Promise.all(counts)
      const mean = (from: number): number =>
        seen.slice(from, from + third).reduce((a, b) => a + b) / third
      return { [early]: mean(third), [late]: mean(2 * third) }
    },
  },
  targets: [
    {
      label: 'Last third over second',
      value: (median) => median('PicoMQ', late) / median('PicoMQ', early),
      atMost: 1.2,
    },
  ],
} satisfies Scenario
