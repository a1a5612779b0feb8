import { FatalError, parseJson } from '@picomq/connector-sdk'
import {
  batchOf,
  expectKeptApart,
  openConnector,
  rows,
  sinkContract,
} from '@picomq/harness-connector-contract'
import { realServer, type StandIn } from '@picomq/harness-services'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import definition from '../src/index.js'
import { startQuickwit } from './server.js'

let server: StandIn
let count = 0
beforeAll(async () => {
  server = realServer('PICO_TEST_QUICKWIT_URL') ?? (await startQuickwit())
})
afterAll(() => server.stop())

const fresh = () => `i${Date.now()}-${++count}`
const config = (id) =>
  `version: 0.8\r\nindex_id: "${id}"\r\ndoc_mapping:\r\n  field_mappings: [{name: n, type: i64}]\r\n`
const open = (index, url = server.url) => openConnector(definition, { url, index })

async function read(id) {
  // A forced commit makes all that came before it searchable.
  await fetch(`${server.url}/api/v1/${id}/ingest?commit=force`, {
    method: 'POST',
    body: '{"n":-1}',
  })
  const answer = await fetch(`${server.url}/api/v1/${id}/search?query=*&max_hits=100`)
  return parseJson(await answer.text()).hits.filter(({ n }) => n >= 0)
}

sinkContract({
  definition,
  replay: 'repeats',
  refused: { n: 'four' },
  async target() {
    const id = fresh()
    return {
      port: server.port,
      settings: (port) => ({ url: `http://127.0.0.1:${port}`, index: config(id) }),
      read: () => read(id),
    }
  },
})

test('a topic names the index as text, and a field that metadata replaces is kept', async () => {
  const id = fresh()
  const sink = await open(config(`${id}{topic}`))
  expect(
    await sink.write(batchOf([{ n: 0, pico_offset: 9 }, 1], { topic: '/a"\nb: c' })),
  ).toMatchObject([{ offset: 1n }])
  expect(await read(`${id}_a__b__c`)).toMatchObject([
    { n: 0, pico_offset: 0, payload_pico_offset: 9 },
  ])
})

test.for(['0.8', 'v1'])(
  'a server that names no failures (%s) stops the sink, unless allowed',
  async (api) => {
    const old = await startQuickwit(api)
    onTestFinished(() => old.stop())
    const batch = batchOf(rows(2))
    await expect((await open(config('old'), old.url)).write(batch)).rejects.toThrow(
      'allow_unreported_drops',
    )
    const settings = { url: old.url, index: config('old'), allow_unreported_drops: true }
    expect(await (await openConnector(definition, settings)).write(batch)).toEqual([])
  },
)

test('topics that would share an index are refused', async () => {
  await expectKeptApart(await open(config(`${fresh()}{topic}`)), ['/a@b', '/a|b'])
})

test.for(['a: [', 'version: 0.8', 'version: 0.8\nindex_id: unmapped', config('..')])(
  'the config %j is fatal',
  async (index) => {
    await expect(open(index)).rejects.toThrow(FatalError)
  },
)
