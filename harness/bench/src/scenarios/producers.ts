import assert from 'node:assert/strict'
import { Pool } from 'undici'
import { record } from '../load/payloads.js'
import { peakMebibytes, startPico } from '../load/pico.js'
import { inParallel } from '../load/timing.js'
import type { Scenario } from '../scenario.js'

const first = 'First tenth, appends/s'
const last = 'Last tenth, appends/s'

export default {
  title: 'Many producers',
  method: `100,000 idempotent producers append one record each to one stream, 64 at a time, on a node
    that flushes every second. The node is then killed, and every producer sends its append again.
    None may be stored twice. The first tenth follows a warm-up on another stream, and can be
    over before a flush has to store its producers.`,
  subjects: {
    async PicoMQ(trial) {
      const tenth = Math.round(trial.scaled(10_000, 100))
      const { node, topics } = await startPico(trial, { args: ['--wal-upload-interval-ms=1000'] })
      await topics.create(['/warm', '/crowded'])
      const rate = async (path: string, from: number, count: number): Promise<number> => {
        const pool = new Pool(node.url, { connections: 64 })
        const startedMs = performance.now()
        await inParallel({ count, width: 64 }, async (index) => {
          const headers = {
            'pico-producer-id': `call-${from + index}`,
            'pico-producer-epoch': '0',
            'pico-producer-seq': '0',
          }
          const reply = await pool.request({ method: 'POST', path, headers, body: record })
          assert.equal(reply.statusCode, 200, await reply.body.text())
        }).finally(() => pool.destroy())
        return (1000 * count) / (performance.now() - startedMs)
      }

      await rate('/warm', 0, 2 * tenth)
      const rates: number[] = []
      for (let part = 0; part < 10; part++) rates.push(await rate('/crowded', part * tenth, tenth))
      const peak = peakMebibytes(node)
      await node.kill()
      await node.restart()
      const retries = await rate('/crowded', 0, 10 * tenth)
      assert.equal(await topics.recordCount(['/crowded']), 10 * tenth)
      return {
        [first]: rates[0] ?? 0,
        'Second tenth, appends/s': rates[1] ?? 0,
        [last]: rates[9] ?? 0,
        'Retries/s': retries,
        'Peak MiB': peak,
      }
    },
  },
  targets: [
    {
      label: 'Last tenth over first',
      value: (median) => median('PicoMQ', last) / median('PicoMQ', first),
      atLeast: 0.7,
    },
  ],
} satisfies Scenario
