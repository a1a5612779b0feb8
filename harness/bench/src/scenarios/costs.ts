import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import type { S3Request } from '@picomq/harness-services'
import { dataBytesRead, slowBucketMethod, startSlowBucket } from '../load/bucket.js'
import { batchOf, type Payload, single } from '../load/payloads.js'
import { startPico } from '../load/pico.js'
import { topicNames } from '../load/topics.js'
import type { Figures, Scenario, Trial } from '../scenario.js'

interface Load {
  readonly name: string
  readonly everyMs: number
  readonly topics: number
  readonly payload: Payload
}

const loads: readonly Load[] = [
  { name: '1 KiB a second, 100 topics', everyMs: 1000, topics: 100, payload: single },
  { name: '100 × 1 KiB a second, 10,000 topics', everyMs: 10, topics: 10_000, payload: single },
  { name: '10 × 100 KiB a second, 10 topics', everyMs: 100, topics: 10, payload: batchOf(100) },
]

const dollars = { perWrite: 0.005 / 1000, perRead: 0.0004 / 1000, perGibMonth: 0.023 }
const monthSeconds = 30 * 86_400
const isListing = ({ path }: S3Request): boolean => path.includes('list-type=')
const bytesOf = (puts: readonly S3Request[]): number =>
  puts.reduce((sum, { headers }) => sum + Number(headers['content-length']), 0)

async function measure(trial: Trial, { everyMs, topics: count, payload }: Load): Promise<Figures> {
  const { uri, relay } = await startSlowBucket(trial)
  const { topics } = await startPico(trial, { storage: uri })
  const names = topicNames(count)
  await topics.create(names)

  relay.reset()
  const seconds = trial.scaled(900)
  const appends: Promise<unknown>[] = []
  const startMs = performance.now()
  while (appends.length * everyMs < 1000 * seconds) {
    appends.push(topics.call('POST', names[Math.floor(Math.random() * count)] as string, payload))
    await sleep(Math.max(0, startMs + appends.length * everyMs - performance.now()))
  }
  await Promise.all(appends)
  const requests = [...relay.requests]
  assert.equal(await topics.recordCount(names), appends.length * payload.recordCount)

  const months = seconds / monthSeconds
  const puts = requests.filter(({ method }) => method === 'PUT')
  const writes = (puts.length + requests.filter(isListing).length) / months
  const reads = requests.filter((one) => one.method === 'GET' && !isListing(one)).length / months
  const gibibytes = (bytes: number): number => bytes / 2 ** 30 / months
  const appended = gibibytes(appends.length * payload.body.length)
  return {
    'PUT and LIST, millions': writes / 1e6,
    'GET, millions': reads / 1e6,
    'GiB appended': appended,
    'GiB written': gibibytes(bytesOf(puts)),
    'GiB read': gibibytes(dataBytesRead(requests)),
    'requests, $': writes * dollars.perWrite + reads * dollars.perRead,
    'keeping it, $': appended * dollars.perGibMonth,
  }
}

let measured: Promise<Figures[]> | undefined

export default {
  title: 'What a month costs',
  page: 'operations.md',
  method: `Three nodes with default settings take appends to random topics for 15 minutes, with no readers.
    ${slowBucketMethod} It counts the requests, which are scaled to 30 days. The prices are $0.005 for
    1,000 PUTs or listings, $0.0004 for 1,000 GETs, nothing for deletes, and $0.023 to keep a GiB for a month.`,
  runs: 1,
  subjects: Object.fromEntries(
    loads.map(({ name }, index) => [
      name,
      async (trial: Trial) => {
        // Counts do not depend on the machine's speed, so the loads run side by side.
        measured ??= Promise.all(loads.map((load) => measure(trial, load)))
        return (await measured)[index] as Figures
      },
    ]),
  ),
  targets: [],
} satisfies Scenario
