import assert from 'node:assert/strict'
import { slowBucketMethod, startSlowBucket } from '../load/bucket.js'
import { single } from '../load/payloads.js'
import { startPico } from '../load/pico.js'
import { secondsOf } from '../load/timing.js'
import type { Scenario } from '../scenario.js'

const cases = [
  { figure: 'append, ms more', method: 'PUT', folder: '/wal/' },
  { figure: 'cold read, ms more', method: 'GET', folder: '/data/' },
] as const

export default {
  title: 'A request that is never answered',
  method: `${slowBucketMethod} Just after a restart, when the node knows least about the bucket, the
    relay swallows the PUT of an append, and then the GET of a cold read. Each is compared with the
    quicker of two like it.`,
  subjects: {
    async PicoMQ(trial) {
      const bucket = await startSlowBucket(trial)
      const { node, topics } = await startPico(trial, { storage: bucket.uri })
      const names = ['/a', '/b', '/c']
      await topics.create(names, single)
      await node.restart()
      assert.equal(await topics.recordCount(names), names.length)

      const figures: Record<string, number> = {}
      for (const { figure, method, folder } of cases) {
        bucket.hangs = (request) => request.method === method && request.path.includes(folder)
        const seconds: number[] = []
        for (const name of names) {
          const read = async (): Promise<void> => assert.equal(await topics.readAll(name), 2)
          const append = (): Promise<unknown> => topics.call('POST', name, single)
          seconds.push(await secondsOf(method === 'GET' ? read : append))
          assert.equal(bucket.hangs, undefined, `No ${method} was swallowed`)
        }
        figures[figure] = 1000 * ((seconds[0] as number) - Math.min(...seconds.slice(1)))
      }
      return figures
    },
  },
  targets: cases.map(({ figure, method }) => ({
    label: `Cost of a lost ${method}, ms`,
    value: (median) => median('PicoMQ', figure),
    atMost: 1000,
  })),
} satisfies Scenario
