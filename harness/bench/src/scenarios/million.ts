import assert from 'node:assert/strict'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { single } from '../load/payloads.js'
import { appendRate, peakMebibytes, startPico } from '../load/pico.js'
import { inParallel, secondsOf } from '../load/timing.js'
import { topicNames } from '../load/topics.js'
import { percentile } from '../report/numbers.js'
import { type Figures, ratio, type Scenario, type Trial } from '../scenario.js'

const peak = 'peak resident, MiB'
const restart = 'restart, ms'
const restore = 'restore, s'
const restorePeak = 'peak of the restore, MiB'
const rate = 'appends/s'
const empty = 'PicoMQ, one stream'
const full = 'PicoMQ, 1,000,000 streams'

async function holding(trial: Trial, streamCount: number): Promise<Figures> {
  const pico = await startPico(trial)
  const { node, topics } = pico
  const names = topicNames(streamCount)
  const createSeconds = await secondsOf(() => topics.create(names, single))
  const peakWhileCreating = peakMebibytes(node)

  const restartsMs: number[] = []
  while (restartsMs.length < 5) {
    await node.stop()
    restartsMs.push(1000 * (await secondsOf(() => node.restart())))
  }
  const rates: number[] = []
  while (rates.length < 3)
    rates.push(await appendRate(trial, pico, { groups: [names.slice(0, 1)] }))

  await node.kill()
  rmSync(join(node.folder, 'data'), { recursive: true })
  const restoreSeconds = await secondsOf(() => node.restart({ args: ['--restore'] }))
  const peakWhileRestoring = peakMebibytes(node)

  const sample = names.filter((_, index) => index % 500 === 1)
  await inParallel({ count: sample.length, width: 16 }, async (index) =>
    assert.equal(await topics.readAll(sample[index] as string), 1),
  )
  return {
    ...(streamCount > 1 && { 'creates/s': streamCount / createSeconds }),
    [peak]: peakWhileCreating,
    [restart]: percentile(restartsMs, 0.5),
    [rate]: percentile(rates, 0.5),
    [restore]: restoreSeconds,
    [restorePeak]: peakWhileRestoring,
  }
}

export default {
  title: 'A million streams',
  method: `Each stream is created with one record of 1 KiB, 128 at a time; the peak is the highest
    resident size up to the last. Then come five clean restarts, timed from launch to ready, and three
    rounds of single appends to one stream, of which the medians are shown. Then the node is killed, its
    database is removed, and a start with \`--restore\` is timed. One stream in 500 is read back.`,
  runs: 1,
  subjects: {
    [full]: (trial) => holding(trial, trial.scaled(1_000_000)),
    [empty]: (trial) => holding(trial, 1),
  },
  targets: [
    { label: 'Peak resident, MiB', value: (median) => median(full, peak), atMost: 512 },
    { label: "Restart, times an empty node's", value: ratio(restart, full, empty), atMost: 1.5 },
    { label: "Appends, share of an empty node's", value: ratio(rate, full, empty), atLeast: 0.8 },
    { label: 'Restore, s', value: (median) => median(full, restore), atMost: 60 },
    {
      label: 'Peak of the restore, MiB',
      value: (median) => median(full, restorePeak),
      atMost: 512,
    },
  ],
} satisfies Scenario
