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
    return { index, port: server.port, settings, insert, open }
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

  test.each(['date', 'date_nanos'])(
    'an index that refreshes late loses no document to a quick one, by %s',
    async (type) => {
      const [quick, slow] = [await newIndex(type), await newIndex(type)]
      await call('PUT', `/${slow.index}/_settings`, { refresh_interval: '1h' })
      const timeOf = ({ n }) => new Date(Date.now() - 1_800_000 + 1000 * n).toJSON()
      for (const n of [0, 2, 4, 6, 8])
        await call('PUT', `/${slow.index}/_doc/${n}`, { n, '@timestamp': timeOf({ n }) })
      await quick.insert(
        [1, 3, 5, 7, 9].map((n) => ({ n })),
        timeOf,
      )
      const index = `${quick.index},${slow.index}`
      const first = await drain(await quick.open(undefined, { index }), 5)
      await call('POST', `/${slow.index}/_refresh`)
      const source = await quick.open(first.state, { index })
      const records = [
        ...first.records,
        ...(await drain(source, 10 - first.records.length)).records,
      ]
      expect(numbers({ records })).toEqual(rows(10).map(({ n }) => n))
      expect((await source.poll()).records).toEqual([])
    },
  )

  test('past the documents that it can remember, new ones wait until none can be late', async () => {
    const { insert, open } = await newIndex()
    const start = Date.now() - 60_000
    await insert(rows(3100), ({ n }) => start + n)
    const source = await open(undefined, { batch_size: 1000, lookback: '1h' })
    const first = await drain(source, 3000)
    expect((await source.poll()).records).toEqual([])
    const rest = await drain(await open(first.state, { batch_size: 1000, lookback: '1s' }), 100)
    expect(numbers({ records: [...first.records, ...rest.records] })).toEqual(
      rows(3100).map(({ n }) => n),
    )
    expect(rest.state.earlier).toEqual([])
  })

  test('documents with no time are reported, and an index with none is fatal', async () => {
    const [{ index, open }, nanos] = [await newIndex(), await newIndex('date_nanos')]
    await call('PUT', `/${index}/_doc/1?refresh`, { n: 1 })
    expect((await open()).logged).toEqual([expect.stringContaining('lack "@timestamp"')])
    await call('PUT', '/timeless/_doc/1?refresh', { n: 2 })
    for (const both of ['timeless', `${index},timeless`]) {
      await expect(open(undefined, { index: both })).rejects.toThrow('timeless/1 has no field')
    }
    await open(undefined, { index: `${index},timeless`, query: { term: { n: 3 } } })
    await expect(open(undefined, { index: `${index},${nanos.index}` })).rejects.toThrow(
      'date_nanos',
    )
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
