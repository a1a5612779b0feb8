import { FatalError, parseJson } from '@picomq/connector-sdk'
import {
  batchOf,
  expectExactOrRejected,
  expectKeptApart,
  expectMirror,
  openConnector,
  rows,
  sinkContract,
} from '@picomq/harness-connector-contract'
import {
  eventually,
  type Meilisearch,
  missing,
  startMeilisearch,
  startStandIn,
} from '@picomq/harness-services'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import definition from '../src/index.js'

describe.skipIf(missing('meilisearch'))('the Meilisearch sink', () => {
  let server: Meilisearch
  let indexCount = 0
  beforeAll(async () => {
    server = await startMeilisearch()
  })
  afterAll(() => server.stop())

  const settingsFor = (index, port = server.port) => ({
    url: `http://127.0.0.1:${port}`,
    api_key: server.apiKey,
    index,
    primary_key: 'id',
    task_poll_interval: '10ms',
    retry_delay: '1ms',
  })
  const open = (index, settings) =>
    openConnector(definition, { ...settingsFor(index), ...settings })

  async function documents(index) {
    const headers = { authorization: `Bearer ${server.apiKey}` }
    const response = await fetch(`${server.url}/indexes/${index}/documents?limit=1000`, { headers })
    return parseJson(await response.text()).results
  }

  sinkContract({
    definition,
    replay: 'once',
    // The request gets 202, and then its task fails.
    refused: { id: 'no id has spaces' },
    async target() {
      const index = `contract_${++indexCount}`
      return {
        port: server.port,
        settings: (port) => settingsFor(index, port),
        read: () => documents(index),
      }
    },
  })

  test('shapes text as a document, in an index that the topic names', async () => {
    const sink = await open('{topic}', { primary_key: 'pico_id' })
    await sink.write(
      batchOf(['hello'], { schema: 'text', record: { key: Buffer.from('k'), legacy: true } }),
    )
    expect(await documents('orders_eu')).toMatchObject([
      {
        text: 'hello',
        data_type: 'text',
        pico_id: `pico_${Buffer.from('["orders.eu",0,0]').toString('base64url')}`,
        pico_key: 'aw==',
        pico_ingested_at: expect.any(Number),
      },
    ])
  })

  test('update merges into the document of the same id', async () => {
    const sink = await open('merged', { document_action: 'update' })
    await sink.write(batchOf([{ id: 1, a: 1 }]))
    await sink.write(batchOf([{ id: 1, b: 2 }], { from: 1 }))
    expect(await documents('merged')).toMatchObject([{ id: 1, a: 1, b: 2 }])
  })

  test('a wrong key, a missing index and another primary key are fatal', async () => {
    await open('keyed')
    await expect(open('keyed', { api_key: 'wrong' })).rejects.toThrow(FatalError)
    await expect(open('keyed', { primary_key: 'sku' })).rejects.toThrow(/primary key "id"/)
    await expect(open('absent', { create_index_if_not_exists: false })).rejects.toThrow(FatalError)
  })

  test('takes a nested primary key', async () => {
    const sink = await open('nested', { primary_key: 'user.id' })
    expect(
      await sink.write(batchOf([{ user: { id: 1 } }, { user: { id: 1 }, a: 1 }, { b: 1 }])),
    ).toEqual([])
    expect(await documents('nested')).toMatchObject([{ user: { id: 1 }, a: 1 }, { b: 1 }])
  })

  test('waits for a slow task without sending it again', async () => {
    await open('slow')
    let [posts, slow] = [0, true]
    const front = await startStandIn(async ({ method, url, headers, body }) => {
      if (method === 'POST') posts++
      if (slow && url.pathname.startsWith('/tasks/'))
        return [200, { status: 'processing', error: null }]
      const answer = await fetch(server.url + url.pathname + url.search, {
        method,
        headers: { authorization: headers.authorization, 'content-type': 'application/json' },
        body: method === 'GET' ? undefined : body,
      })
      return [answer.status, await answer.text()]
    })
    onTestFinished(front.stop)
    const sink = await open('slow', { url: front.url, task_timeout: '1ms' })
    const batch = batchOf(rows(2))
    for (const _ of [0, 1]) await expect(sink.write(batch)).rejects.toThrow('still processing')
    slow = false
    expect(await eventually(() => sink.write(batch))).toEqual([])
    expect([posts, (await documents('slow')).length]).toEqual([1, 2])
  })

  test('stores each awkward value exactly, or rejects it', async () => {
    await expectExactOrRejected(
      { sink: await open('values'), columns: { v: 'any' }, read: () => documents('values') },
      150,
    )
  })

  test('topics that would share an index are refused', async () => {
    await expectKeptApart(await open('{topic}'), ['a.b', 'a_b'])
  })

  test('mirrors a table', async () => {
    const sink = await open('mirror', { write_mode: 'mirror', primary_key: undefined })
    await expectMirror(sink, () => documents('mirror'))
  })
})
