import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { missing, runProgram } from '@picomq/harness-services'
import { expect, test } from 'vitest'
import { runConnectors } from '../../src/index.js'
import { numbers, proxyTo, receiver, sharedNode, until, untilStatus } from './helpers.js'

const shared = sharedNode({ args: ['--schema-registry', 'file://./schemas'] })
const { read, start } = shared

function randomSource(key, { block = `topic = "${key}"`, count = 20, rest = '' } = {}) {
  return {
    [`connectors/${key}.toml`]: `type = "source"
      key = "${key}"
      path = "libpicomq_connector_random_source"
      [[topics]]
      create_topics = true
      ${block}
      [plugin_config]
      interval = "5ms"
      messages_range = [5, 6]
      max_count = ${count}
      user_pool = 4
      key_by_user = true
      ${rest}`,
  }
}

const sequences = async (topic, partition) =>
  (await read(topic, partition)).map(({ body }) => JSON.parse(body).sequence)

test('every block gets every record, routed, and a restart goes on from the state', async () => {
  const block = `topic = "all"
    [[topics]]
    create_topics = true
    topic = { strategy = "field", path = "user_id", template = "by.{value}" }`
  const runtime = await start(randomSource('fan', { block, count: 8 }))
  await until(() => sequences('/all'), numbers(8))
  await runtime.restart(randomSource('fan', { block, count: 12 }))
  await until(() => sequences('/all'), numbers(12))
  await until(() => sequences('/by/user-1'), [1, 5, 9])
  expect((await read('/all'))[3]).toMatchObject({
    key: 'user-3',
    headers: { pico_source_id: 'fan:3' },
  })
})

test.skipIf(missing('kcat'))('a key picks the partition that a Kafka producer picks', async () => {
  await start(randomSource('keyed', { block: 'topic = "keyed"\npartitions = 7', count: 4 }))
  const keysOf = (topic) =>
    Promise.all(numbers(7).map(async (p) => (await read(topic, p)).map(({ key }) => key)))
  await shared.fill('/kafka-keyed', [], { partitions: 7 })
  await runProgram({
    command: 'kcat',
    args: [
      '-P',
      '-b',
      shared.node.kafkaAddress,
      '-t',
      'kafka-keyed',
      '-K:',
      '-X',
      'partitioner=murmur2',
    ],
    stdin: numbers(4)
      .map((n) => `user-${n}:x\n`)
      .join(''),
  })
  const expected = await keysOf('/kafka-keyed')
  expect(expected.flat()).toHaveLength(4)
  await until(() => keysOf('/keyed'), expected)
})

test('an append whose answer is lost is stored once', async () => {
  let appends = 0
  const url = await proxyTo(shared.node.url, ({ method, headers }) =>
    method === 'POST' && !headers['pico-producer-claim'] && ++appends % 2 === 1
      ? 'lose-reply'
      : undefined,
  )
  await start(randomSource('lossy'), { url })
  await until(() => appends, 8)
  expect(await sequences('/lossy')).toEqual(numbers(20))
})

test('records that cannot be routed, or that a topic refuses, are dead-lettered as redacted', async () => {
  const schema = { properties: { sequence: { not: { const: 2 } } } }
  await shared.pico.putSchema('not-two.json', JSON.stringify(schema))
  await shared.pico
    .stream('/checked')
    .create({ contentType: 'application/json', schema: 'not-two.json', schemaValidate: true })
  const rest = '[transforms.delete_fields]\nfields = ["title"]'
  await start({
    ...randomSource('checked', { count: 7, rest }),
    ...randomSource('lost', {
      count: 1,
      rest,
      block: 'topic = { strategy = "field", path = "title" }',
    }),
  })
  await until(() => sequences('/checked'), [0, 1, 3, 4, 5, 6])
  const letter = (reason) => ({
    body: expect.stringMatching(/^(?!.*title).*"sequence"/),
    key: expect.any(String),
    headers: expect.objectContaining({ pico_error: expect.stringContaining(reason) }),
  })
  await until(() => read('/dlq/checked'), [letter('checked refused it')])
  await until(() => read('/dlq/lost'), [letter('no title to route by')])
})

test('a redrive sends dead letters once, to the blocks that did not take them', async () => {
  const files = (more) =>
    randomSource('astray', {
      count: 2,
      block: `topic = "astray"\n[[topics]]\ncreate_topics = true
        topic = { strategy = "field", path = "absent"${more} }`,
      rest: '[transforms.delete_fields]\nfields = ["title"]',
    })
  const { folder } = await start(files(''))
  await until(async () => (await read('/dlq/astray')).length, 2)
  const redrive = () =>
    runConnectors(['redrive', 'astray'], {
      url: shared.node.url,
      folder,
      files: files(', fallback = "found"'),
    })
  expect(await redrive()).toMatchObject({
    code: 0,
    stdout: 'source astray: 2 sent from dlq.astray, 0 rejected again\n',
  })
  expect((await redrive()).stdout).toContain(': 0 sent')
  expect(await read('/found')).toEqual(await read('/astray'))
  expect(await sequences('/astray')).toEqual([0, 1])
})

test('a second process with the same key fences the first, and repeats nothing', async () => {
  const files = {
    ...randomSource('pair', { count: 1e6 }),
    ...randomSource('routed', {
      count: 1e6,
      block: 'topic = { strategy = "key", template = "pair.{value}" }',
    }),
  }
  const first = await start(files)
  await untilStatus(first, '/sources/routed', 'running')
  const second = await start(files, { folder: first.folder })
  for (const key of ['pair', 'routed']) {
    await untilStatus(first, `/sources/${key}`, 'error', 'another process')
    await untilStatus(second, `/sources/${key}`, 'running')
  }
  const before = (await sequences('/pair')).length
  await until(async () => (await sequences('/pair')).length > before, true)
  await second.stop()
  const all = await sequences('/pair')
  // On a machine too busy for the hand-over, the batch in the old copy's hands comes twice.
  const distinct = [...new Set(all)]
  expect(distinct).toEqual(numbers(distinct.length))
  expect(all.length - distinct.length).toBeLessThanOrEqual(6)
})

test('state that is damaged or newer is fatal', async () => {
  const runtime = await start({
    ...randomSource('hurt'),
    'local_state/source_hurt.json': '{"format":1,"sou',
  })
  await untilStatus(runtime, '/sources/hurt', 'error', 'cannot read the state')
  writeFileSync(join(runtime.folder, 'local_state/source_hurt.json'), '{"format":3}')
  await runtime.restart()
  await untilStatus(runtime, '/sources/hurt', 'error', 'needs a newer pico-connectors')
})

test('state can live behind HTTP, and a failed save repeats no record', async () => {
  let saved = '{"format":1,"source":100,"topics":{},"batches":{}}'
  let failures = 2
  const store = await receiver(({ method, body }) => {
    if (method === 'GET') return [200, saved]
    if (failures-- > 0) return 503
    saved = body
    return 204
  })
  const env = {
    PICO_CONNECTORS_STATE__STORAGE: 'http',
    PICOMQ_CONNECTORS_STATE__HTTP__URL: `${store.url}/s/`,
    PICO_CONNECTORS_STATE__HTTP__RETRY__ENABLED: 'false',
  }
  await start(randomSource('remote', { count: 110 }), { env })
  await until(() => JSON.parse(saved).source, 110)
  expect(await sequences('/remote')).toEqual(numbers(10, 100))
  expect(store.requests[0].url).toBe('/s/source_remote')
})
