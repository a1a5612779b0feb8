import { setTimeout as sleep } from 'node:timers/promises'
import { type S3Relay, startPostgres, startS3Relay } from '@picomq/harness-services'
import { startBucket } from '../load/bucket.js'
import { h2load } from '../load/h2load.js'
import { single } from '../load/payloads.js'
import { type Pico, startPico } from '../load/pico.js'
import { secondsOf } from '../load/timing.js'
import { topicNames } from '../load/topics.js'
import { percentile } from '../report/numbers.js'
import type { Figures, Scenario, Target, Trial } from '../scenario.js'

const delayMs = 50
const lone = 'lone append, ms'
const create = 'create, ms'
const first = 'first append, ms'
const busy = 'PUTs/s when busy'
const mixed = 'with creates and commits'
const subjects = ['On SQLite', 'On Postgres']

async function medianMs(
  names: readonly string[],
  call: (name: string) => Promise<unknown>,
): Promise<number> {
  const times: number[] = []
  for (const name of names) {
    times.push(1000 * (await secondsOf(() => call(name))))
    await sleep(200)
  }
  return percentile(times, 0.5)
}

async function putsPerSecond(
  relay: S3Relay,
  { node }: Pico,
  {
    seconds,
    beside,
  }: { seconds: number; beside: readonly ((count: number) => Promise<unknown>)[] },
): Promise<number> {
  relay.reset()
  const endMs = performance.now() + seconds * 1000
  const others = beside.map(async (call) => {
    for (let count = 0; performance.now() < endMs; count++) await call(count)
  })
  const urls = [`${node.url}/bench`]
  await Promise.all([h2load({ urls, payload: single, connections: 64, seconds }), ...others])
  return relay.count('PUT') / seconds
}

async function measure(trial: Trial, metaUrl?: string): Promise<Figures> {
  const bucket = await startBucket(trial)
  const relay = trial.use(await startS3Relay(bucket.endpoint))
  const pico = await startPico(trial, { storage: bucket.uri(relay.endpoint), metaUrl })
  const { node, topics } = pico
  const names = topicNames(trial.scaled(30, 5), 'idle')
  await topics.create(['/bench', ...names])
  await node.restart()
  relay.delayMs = delayMs

  const append = (name: string): Promise<unknown> => topics.call('POST', name, single)
  const body = Buffer.from(JSON.stringify({ offsets: { '/bench': { position: '1' } } }))
  const commit = { body, contentType: 'application/json', recordCount: 0 }
  const beside = Array.from({ length: 16 }, (_, client) => [
    (count: number) => topics.call('PUT', `/new/${client}/${count}`, single),
    () => topics.call('PUT', `/_groups/group-${client}/offsets`, commit),
  ]).flat()
  const seconds = trial.scaled(10)
  return {
    [first]: await medianMs(names, append),
    [lone]: await medianMs(names, append),
    [create]: await medianMs(names, (name) => topics.call('PUT', `${name}-new`, single)),
    [busy]: await putsPerSecond(relay, pico, { seconds, beside: [] }),
    [mixed]: await putsPerSecond(relay, pico, { seconds, beside }),
  }
}

const worst =
  (figure: string, unit = 1): Target['value'] =>
  (median) =>
    Math.max(...subjects.map((subject) => median(subject, figure))) / unit

export default {
  title: 'Requests to a distant bucket',
  method: `A relay adds 50 ms to each request to MinIO, and counts them. After a restart
    come, one at a time and 30 of each, the first append to a stream that is not
    open, another append, and a create with a record; their medians are shown. Then 64 connections send
    single appends for 10 s, and again while 16 clients create topics and 16 commit offsets. The targets
    take the worse of the two databases.`,
  runs: 1,
  subjects: {
    'On SQLite': (trial) => measure(trial),
    'On Postgres': async (trial) => measure(trial, trial.use(await startPostgres()).url),
  },
  targets: [
    { label: "A lone append, in the relay's delays", value: worst(lone, delayMs), atMost: 1.5 },
    { label: "A first append, in the relay's delays", value: worst(first, delayMs), atMost: 2.9 },
    { label: "A create, in the relay's delays", value: worst(create, delayMs), atMost: 2.9 },
    { label: 'PUTs a second when busy', value: worst(busy), atMost: 25 },
    { label: 'The same, with creates and commits', value: worst(mixed), atMost: 45 },
  ],
} satisfies Scenario
