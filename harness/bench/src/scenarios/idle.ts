import { setTimeout as sleep } from 'node:timers/promises'
import { type S3Relay, startPostgres, startS3Relay } from '@picomq/harness-services'
import { startBucket } from '../load/bucket.js'
import { single } from '../load/payloads.js'
import { startPico } from '../load/pico.js'
import { topicNames } from '../load/topics.js'
import type { Scenario, Trial } from '../scenario.js'

const sqlite = 'requests, on SQLite'
const postgres = 'requests, on Postgres'
/** Longer than the flush interval, after which nothing is left to write. */
const settleMs = 70_000

async function usedNode(trial: Trial, metaUrl?: string): Promise<S3Relay> {
  const bucket = await startBucket(trial)
  const relay = trial.use(await startS3Relay(bucket.endpoint))
  const { topics } = await startPico(trial, { storage: bucket.uri(relay.endpoint), metaUrl })
  await topics.create(topicNames(100), single)
  return relay
}

export default {
  title: 'An idle node',
  method: `A node on SQLite and one on Postgres each create 100 topics with a record, and flush them.
    A relay then counts their requests to MinIO for ten minutes.`,
  runs: 1,
  subjects: {
    async PicoMQ(trial) {
      const { url } = trial.use(await startPostgres())
      const [alone, clustered] = [await usedNode(trial), await usedNode(trial, url)]
      await sleep(settleMs)
      alone.reset()
      clustered.reset()
      await sleep(trial.scaled(600) * 1000)
      return { [sqlite]: alone.count(), [postgres]: clustered.count() }
    },
  },
  targets: [
    {
      label: 'Requests when idle',
      value: (median) => median('PicoMQ', sqlite) + median('PicoMQ', postgres),
      atMost: 0,
    },
  ],
} satisfies Scenario
