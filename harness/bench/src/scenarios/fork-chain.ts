import assert from 'node:assert/strict'
import { isDataRead, slowBucketMethod, startSlowBucket } from '../load/bucket.js'
import { single } from '../load/payloads.js'
import { startPico } from '../load/pico.js'
import { countRows } from '../load/rows.js'
import { secondsOf } from '../load/timing.js'
import { topicNames } from '../load/topics.js'
import type { Scenario } from '../scenario.js'

const rows = 'rows a fork'
const gets = 'GETs to read the last'

export default {
  title: 'A chain of forks',
  method: `Each of 1,000 streams is a fork of the one before, and takes one append. After a restart the last
    is read from its start. For that read, ${slowBucketMethod.replace('A', 'a')}`,
  runs: 1,
  subjects: {
    async PicoMQ(trial) {
      const bucket = await startSlowBucket(trial)
      bucket.slow = false
      const { node, topics } = await startPico(trial, { storage: bucket.uri })
      const names = topicNames(trial.scaled(1000))
      for (const [index, name] of names.entries()) {
        const source = names[index - 1]
        const headers = source ? { 'stream-forked-from': source } : undefined
        assert.equal(
          (await fetch(`${node.url}/_ds${name}`, { method: 'PUT', headers })).status,
          201,
        )
        await topics.call('POST', name, single)
      }
      await node.restart()

      bucket.slow = true
      bucket.relay.reset()
      const seconds = await secondsOf(async () =>
        assert.equal(await topics.readAll(names.at(-1) as string), names.length),
      )
      return {
        [rows]: countRows(node.folder, 'pico_ranges') / names.length,
        [gets]: bucket.relay.requests.filter(isDataRead).length,
        'read, ms': 1000 * seconds,
      }
    },
  },
  targets: [
    { label: 'Rows a fork', value: (median) => median('PicoMQ', rows), atMost: 50 },
    { label: 'GETs', value: (median) => median('PicoMQ', gets), atMost: 100 },
  ],
} satisfies Scenario
