import { takingTurns } from '@picomq/connector-lake'
import { FatalError } from '@picomq/connector-sdk'
import {
  batchOf,
  openConnector,
  rows,
  sinkContract,
  typedPayloads,
  typedRowsRead,
  typedTablePython,
} from '@picomq/harness-connector-contract'
import {
  missing,
  missingPython,
  type Python,
  type Seaweed,
  type StandIn,
  startPython,
  startSeaweed,
  startStandIn,
} from '@picomq/harness-services'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import definition from '../src/index.js'

const reader = `${typedTablePython}
import pyarrow.parquet
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.transforms import parse_transform
def connect(uri, s3):
    global catalog
    catalog = RestCatalog("test", uri=uri, **{"s3.endpoint": s3, "s3.region": "us-east-1",
        "s3.access-key-id": "testkey", "s3.secret-access-key": "testsecret"})
    catalog.create_namespace("shop")
def create(name, by):
    table = catalog.create_table(name, schema)
    if by:
        with table.update_spec() as spec:
            for column, transform in by: spec.add_field(column, parse_transform(transform))
def read(name, where="true"): return printed(catalog.load_table(name).scan(where).to_arrow())
def read_files(name):
    table = catalog.load_table(name)
    files = [table.io.new_input(task.file.file_path).open() for task in table.scan().plan_files()]
    return printed(pa.concat_tables(pyarrow.parquet.ParquetFile(file).read() for file in files))
def append(name, n): catalog.load_table(name).append(pa.Table.from_pylist([{"n": n}], schema))
def snapshots(name): return len(catalog.load_table(name).snapshots())
`

describe.skipIf(missing('weed') || missingPython('pyiceberg'))('the Iceberg sink', () => {
  let python: Python
  let seaweed: Seaweed
  let catalog: StandIn
  let tableCount = 0
  let answersToLose = 0
  beforeAll(async () => {
    python = startPython('pyiceberg', reader)
    seaweed = await startSeaweed()
    // SeaweedFS names no prefix, and accepts every one of several simultaneous commits.
    // Names are put in lower case, as Hive and Glue do.
    const inTurn = takingTurns()
    catalog = await startStandIn(({ method, url, body }) =>
      inTurn(async () => {
        if (url.pathname === '/v1/config')
          return [200, { defaults: {}, overrides: { prefix: seaweed.bucket } }]
        const answer = await fetch(seaweed.catalogUrl + url.pathname.toLowerCase(), {
          method,
          body: body.length > 0 ? body : undefined,
        })
        const text = await answer.text()
        return method === 'POST' && answersToLose-- > 0 ? 'hang up' : [answer.status, text]
      }),
    )
    await python.call('connect', catalog.url, seaweed.s3Url)
  })
  afterAll(async () => {
    python.stop()
    await catalog.stop()
    await seaweed.stop()
  })

  const settingsFor = (tables, port = catalog.port) => ({
    tables,
    catalog_type: 'rest',
    uri: `http://127.0.0.1:${port}`,
    warehouse: 'lake',
    store_class: 's3',
    store_url: seaweed.s3Url,
    store_region: 'us-east-1',
    retry_delay: '1ms',
  })
  const open = (tables, more) => openConnector(definition, { ...settingsFor(tables), ...more })
  const numbers = async (...scan) => (await python.call('read', ...scan)).map(({ n }) => Number(n))
  async function created(by = []) {
    const name = `shop.t${++tableCount}`
    await python.call('create', name, by)
    return name
  }

  sinkContract({
    definition,
    replay: 'once',
    refused: { n: 4, price: 1.005 },
    async target() {
      const name = await created()
      return {
        port: catalog.port,
        settings: (port) => settingsFor([name], port),
        read: () => python.call('read', name),
      }
    },
  })

  const specs = {
    nothing: {},
    identity: {
      text: 'identity',
      big: 'identity',
      price: 'identity',
      at: 'identity',
      day: 'identity',
    },
    buckets: {
      text: 'bucket[97]',
      big: 'bucket[97]',
      price: 'bucket[97]',
      at: 'hour',
      day: 'month',
    },
    ranges: {
      text: 'truncate[2]',
      big: 'truncate[10]',
      price: 'truncate[50]',
      at: 'day',
      day: 'year',
    },
  }
  test.for(Object.keys(specs))(
    'pyiceberg reads back every type once, partitioned by %s',
    async (spec) => {
      const name = await created(Object.entries(specs[spec]))
      expect(await (await open([name])).write(batchOf(typedPayloads.slice(0, 3)))).toEqual([])
      expect(await (await open([name])).write(batchOf(typedPayloads))).toEqual([])
      expect(await python.call('read_files', name)).toEqual(typedRowsRead)
      // PyIceberg's scan turns a null list of structs into an empty one, whatever the file holds.
      const last = { ...typedRowsRead[3], owner: { name: null, items: [] } }
      expect(await python.call('read', name)).toEqual(typedRowsRead.with(3, last))
      // The reader prunes files by its own transforms, so a wrong partition value hides the row.
      const first = `text = 'a/b=é%20' and big = 9007199254740993 and price = '-0.05' and day = '2024-02-29'`
      const third = `big = -1 and at = '1969-12-31T23:59:59.999999+00:00' and day = '1969-12-31'`
      expect(await numbers(name, `(${first}) or (${third})`)).toEqual([0, 2])
    },
  )

  test('a commit that landed without an answer is not made again', async () => {
    const name = await created()
    answersToLose = 1
    expect(await (await open([name])).write(batchOf(rows(2)))).toEqual([])
    expect(await numbers(name)).toEqual([0, 1])
    expect(await python.call('snapshots', name)).toBe(1)
  })

  test('keeps what other writers commit, before, during and after', async () => {
    const name = await created()
    await python.call('append', name, 3)
    const sinks = await Promise.all(rows(3).map(() => open([name])))
    await Promise.all(sinks.map((sink, n) => sink.write(batchOf([{ n }], { partition: n }))))
    await python.call('append', name, 4)
    expect(await numbers(name)).toEqual([0, 1, 2, 3, 4])
  })

  test('writes to every table, or to the one that a record names', async () => {
    const names = [await created(), await created()]
    await (await open(names)).write(batchOf(rows(1)))
    const routed = await open([], { dynamic_routing: true, dynamic_route_field: 'to' })
    const payloads = [names[1], 'shop.absent', undefined, '..'].map((to) => ({ n: 1, to }))
    const rejected = await routed.write(batchOf(payloads, { from: 1 }))
    expect(rejected.map(({ offset }) => offset).sort()).toEqual([2n, 3n, 4n])
    expect([await numbers(names[0]), await numbers(names[1])]).toEqual([[0], [0, 1]])
    await expect(open(['shop.absent'])).rejects.toThrow(FatalError)
  })

  test('records that spell one table in two ways all reach it', async () => {
    const name = await created()
    const sink = await open([], { dynamic_routing: true, dynamic_route_field: 'to' })
    const payloads = [name, name.toUpperCase(), name].map((to, n) => ({ n, to }))
    expect(await sink.write(batchOf(payloads))).toEqual([])
    expect(await numbers(name)).toEqual([0, 1, 2])
  })
})
