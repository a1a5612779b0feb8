import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { slowBucketMethod, startSlowBucket } from '../load/bucket.js'
import { single } from '../load/payloads.js'
import { startPico } from '../load/pico.js'
import { secondsOf } from '../load/timing.js'
import { topicNames } from '../load/topics.js'
import { percentile } from '../report/numbers.js'
import type { Scenario } from '../scenario.js'

const p99 = 'p99, ms'
const extra = 'extra requests, %'
const everyMs = 10

export default {
  title: 'Small appends on a slow bucket',
  method: `${slowBucketMethod} For 60 s, 100 appends a second go round 20 topics, whether or not
    earlier ones have been answered. Extra requests are all beyond one PUT for each object written.`,
  runs: 1,
  subjects: {
    async PicoMQ(trial) {
      const { uri, relay } = await startSlowBucket(trial)
      const { topics } = await startPico(trial, { storage: uri })
      const names = topicNames(20)
      await topics.create(names, single)

      relay.reset()
      const appends: Promise<number>[] = []
      const startMs = performance.now()
      while (appends.length < trial.scaled(6000, 100)) {
        const name = names[appends.length % names.length] as string
        appends.push(secondsOf(() => topics.call('POST', name, single)))
        await sleep(Math.max(0, startMs + appends.length * everyMs - performance.now()))
      }
      const timesMs = (await Promise.all(appends)).map((seconds) => 1000 * seconds)
      const puts = relay.requests.filter(({ method }) => method === 'PUT')
      const extraShare = relay.count() / new Set(puts.map(({ path }) => path)).size - 1
      assert.equal(await topics.recordCount(names), names.length + appends.length)
      return {
        'p50, ms': percentile(timesMs, 0.5),
        [p99]: percentile(timesMs, 0.99),
        'over 500 ms, %': (100 * timesMs.filter((ms) => ms > 500).length) / timesMs.length,
        [extra]: 100 * extraShare,
      }
    },
  },
  targets: [
    { label: 'p99, ms', value: (median) => median('PicoMQ', p99), atMost: 400 },
    { label: 'Extra requests, %', value: (median) => median('PicoMQ', extra), atMost: 10 },
  ],
} satisfies Scenario
