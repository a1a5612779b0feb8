import assert from 'node:assert/strict'
import { dataBytesRead, slowBucketMethod, startSlowBucket } from '../load/bucket.js'
import { short } from '../load/payloads.js'
import { startPico } from '../load/pico.js'
import { countRows, untilFlushed } from '../load/rows.js'
import { topicNames } from '../load/topics.js'
import type { Scenario } from '../scenario.js'

const halves = ['read per byte, first half', 'read per byte, second half'] as const
/** A record of 100 bytes as it is stored. */
const storedBytes = 222

export default {
  title: 'Compaction of streams that are written now and then',
  method: `${slowBucketMethod} In each of 600 rounds, a random tenth of 10,000 streams take a record of
    100 bytes, which is then flushed. The relay adds up what compaction reads, which is given for each
    byte stored. A round takes about a second, so objects that merges leave half dead, which wait for
    half an hour, are not rewritten within the run.`,
  runs: 1,
  subjects: {
    async PicoMQ(trial) {
      const { uri, relay } = await startSlowBucket(trial)
      const args = ['--wal-upload-interval-ms', '500']
      const { node, topics } = await startPico(trial, { args, storage: uri })
      const names = topicNames(10_000)
      await topics.create(names)

      const figures: Record<string, number> = {}
      let records = 0
      for (const half of halves) {
        const before = records
        relay.reset()
        for (let round = 0; round < trial.scaled(300); round++) {
          const chosen = names.filter(() => Math.random() < 0.1)
          await topics.appendToEach(chosen, short)
          records += chosen.length
          await untilFlushed(node.folder, records)
        }
        figures[half] = dataBytesRead(relay.requests) / (storedBytes * (records - before))
      }
      assert.equal(await topics.recordCount(names), records)
      return { ...figures, 'rows a stream': countRows(node.folder, 'pico_ranges') / names.length }
    },
  },
  targets: halves.map((half) => ({
    label: `Bytes ${half}`,
    value: (median) => median('PicoMQ', half),
    atMost: 10,
  })),
} satisfies Scenario
