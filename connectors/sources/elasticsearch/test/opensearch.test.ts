import { FatalError, stringifyJson, TransientError } from '@picomq/connector-sdk'
import { drain, openConnector, rows, sourceContract } from '@picomq/harness-connector-contract'
import { missing, startOpensearch, startStandIn } from '@picomq/harness-services'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import definition from '../src/index.js'

describe.skipIf(missing('opensearch'))('the Elasticsearch source, on OpenSearch', () => {
  const server = {}
  let indexCount = 0
  beforeAll(async () => void Object.assign(server, await startOpensearch()), 310_000)
  afterAll(() => server.stop())

  async function call(method, path, body) {
    const headers = { 'content-type': 'application/json' }
    const text = typeof body === 'object' ? stringifyJson(body) : body
    const response = await fetch(server.url + path, { method, headers, body: text })
    if (!response.ok) throw new Error(await response.text())
    return response.json()
  }

  async function newIndex(type = 'date') {
    const index = `source-${++indexCount}`
    await call('PUT', `/${index}`, { mappings: { properties: { '@timestamp': { type } } } })
    const settings = (port = server.port) => ({
      url: `http://127.0.0.1:${port}`,
      index,
      batch_size: 4,
      polling_interval: '10ms',
    })
    async function insert(added, timeOf = ({ n }) => 1_700_000_000_000 + n) {
      const lines = added.flatMap((row) => [
        { index: { _id: row.n } },
        { ...row, '@timestamp': timeOf(row) },
      ])
      const body = `${lines.map(stringifyJson).join('\n')}\n`
      expect(await call('POST', `/${index}/_bulk?refresh`, body)).toMatchObject({
        errors: false,
      })
    }
    const open = (state, more) => openConnector(definition, { ...settings(), ...more }, { state })
    return { port: server.port, settings, insert, open }
  }
  const numbers = ({ records }) => records.map(({ payload }) => payload.n).sort((a, b) => a - b)

  sourceContract({ definition, target: () => newIndex(), rowOf: ({ payload }) => payload })

  test.each([
    ['date', () => '2024-01-01T00:00:00Z'],
    ['date_nanos', ({ n }) => `2024-01-01T00:00:00.00000000${n < 10 ? 1 : 2}Z`],
    ['long', () => 5],
  ])('more rows than a batch share a %s, with a restart between', async (type, timeOf) => {
    const { insert, open } = await newIndex(type)
    await insert(rows(11), timeOf)
    const first = await drain(await open(), 1)
    const source = await open(first.state)
    const records = [...first.records, ...(await drain(source, 7)).records]
    expect(numbers({ records })).toEqual(rows(11).map(({ n }) => n))
    expect((await source.poll()).records).toEqual([])
  })

  test('reads an updated document again, but none that is too new or outside the query', async () => {
    const { insert, open } = await newIndex()
    await insert(rows(1))
    const source = await open(undefined, { lag: '1h', query: { range: { n: { lt: 2 } } } })
    await drain(source, 1)
    await insert(rows(3), ({ n }) => (n === 1 ? Date.now() : 1_700_000_000_500))
    expect(numbers(await drain(source, 1))).toEqual([0])
    expect((await source.poll()).records).toEqual([])
  })

  test('a missing index and a bad query are not retried', async () => {
    const { open } = await newIndex()
    await expect(open(undefined, { index: 'absent' })).rejects.toThrow(FatalError)
    await expect(open(undefined, { query: { nonsense: {} } })).rejects.toThrow(/answered 400/)
  })

  test.each([{ timed_out: true }, { _shards: { failed: 1 } }])(
    '%j fails the search',
    async (fault) => {
      const answer = { timed_out: false, _shards: { failed: 0 }, hits: { hits: [] }, ...fault }
      const front = await startStandIn(() => [200, answer])
      onTestFinished(front.stop)
      const { url } = front
      await expect(openConnector(definition, { url, index: 'any' })).rejects.toThrow(TransientError)
    },
  )
})
