import assert from 'node:assert/strict'
import { slowBucketMethod, startSlowBucket } from '../load/bucket.js'
import { single } from '../load/payloads.js'
import { startPico } from '../load/pico.js'
import { secondsOf } from '../load/timing.js'
import { topicNames } from '../load/topics.js'
import type { Scenario } from '../scenario.js'

const restart = 'restart, s'

export default {
  title: 'Recovery from a slow bucket',
  method: `${slowBucketMethod} A node is killed with \`kill -9\` while 1,200 slots are unflushed, as after
    a busy minute. The time runs from starting the process until it is ready. All records are counted.`,
  subjects: {
    async PicoMQ(trial) {
      const bucket = await startSlowBucket(trial)
      bucket.slow = false
      const args = ['--wal-upload-interval-ms', '3600000']
      const { node, topics } = await startPico(trial, { args, storage: bucket.uri })
      const names = topicNames(20)
      await topics.create(names)
      const slots = trial.scaled(1200)
      for (let slot = 0; slot < slots; slot++) {
        await topics.call('POST', names[slot % names.length] as string, single)
      }
      await node.kill()

      bucket.slow = true
      bucket.relay.reset()
      const seconds = await secondsOf(() => node.restart())
      const requests = bucket.relay.count()
      assert.equal(await topics.recordCount(names), slots)
      return { [restart]: seconds, requests }
    },
  },
  targets: [{ label: 'Restart, s', value: (median) => median('PicoMQ', restart), atMost: 8 }],
} satisfies Scenario
