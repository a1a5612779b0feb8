import { setTimeout as sleep } from 'node:timers/promises'
import { slowBucketMethod, startSlowBucket } from '../load/bucket.js'
import { single } from '../load/payloads.js'
import { startPico } from '../load/pico.js'
import { inParallel } from '../load/timing.js'
import { Topics, topicNames } from '../load/topics.js'
import type { Scenario } from '../scenario.js'

const served = 'streams that serve an expired record'
const kept = 'longest wait to be dropped, s'
const retentionMs = 30_000
const lagMs = retentionMs / 20

export default {
  title: 'Retention of many streams',
  method: `${slowBucketMethod} 10,000 streams with a retention of 30 s each take one record, on a node
    that flushes every 10 s. Each is read 1.5 s after the last has expired, and the backlog of retention is
    watched until it is gone.`,
  runs: 1,
  subjects: {
    async PicoMQ(trial) {
      const { uri } = await startSlowBucket(trial)
      const { node, topics } = await startPico(trial, {
        storage: uri,
        args: ['--wal-upload-interval-ms=10000'],
      })
      const names = topicNames(trial.scaled(10_000))
      const count = names.length
      const headers = { 'pico-retention-ms': String(retentionMs) }
      await trial.use(new Topics(node.url, headers)).create(names)
      await inParallel({ count, width: 256 }, (at) =>
        topics.call('POST', names[at] as string, single),
      )

      let longest = 0
      const watch = async (): Promise<number> => {
        const text = await (await fetch(`${node.adminUrl}/metrics`)).text()
        const seconds = Number(
          /^picomq_upkeep_backlog_seconds\{work="retention"\} (.*)/m.exec(text)?.[1],
        )
        longest = Math.max(longest, seconds)
        return seconds
      }
      for (const untilMs = Date.now() + retentionMs + lagMs; Date.now() < untilMs; await sleep(250))
        await watch()
      let serving = 0
      await inParallel({ count, width: 64 }, async (at) => {
        if (String((await topics.call('GET', names[at] as string)).body) !== '[]') serving++
      })
      while ((await watch()) > 0) await sleep(250)
      return { [served]: serving, [kept]: longest }
    },
  },
  targets: [
    { label: 'Streams that serve one', value: (median) => median('PicoMQ', served), atMost: 0 },
    { label: 'Longest wait, s', value: (median) => median('PicoMQ', kept), atMost: 60 },
  ],
} satisfies Scenario
