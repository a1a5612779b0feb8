import { FatalError } from '@picomq/connector-sdk'
import {
  batchOf,
  expectExactOrRejected,
  expectKeptApart,
  openConnector,
  rows,
  sinkContract,
  typedColumns,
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
def empty(name): catalog.load_table(name).delete()
def tag(name):
    table = catalog.load_table(name)
    table.manage_snapshots().create_tag(table.current_snapshot().snapshot_id, "kept").commit()
def roll_back(name):
    table = catalog.load_table(name)
    table.manage_snapshots().rollback_to_snapshot(table.current_snapshot().parent_snapshot_id).commit()
def planned(name, where): return len(list(catalog.load_table(name).scan(where).plan_files()))
def manifests(name):
    table = catalog.load_table(name)
    return [[entry.sequence_number for entry in manifest.fetch_manifest_entry(table.io)]
        for manifest in table.current_snapshot().manifests(table.io)]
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
    let last = Promise.resolve()
    function inTurn(task) {
      last = last.then(task, task)
      return last
    }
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
    tokens: true,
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

  test('stores each awkward value exactly, or rejects it', async () => {
    const name = await created()
    const read = () => python.call('read', name)
    await expectExactOrRejected({
      sink: await open([name]),
      columns: typedColumns,
      letterCase: true,
      read,
    })
  })

  test('rejects a payload with no field for any column, even if unknown fields are ignored', async () => {
    const sink = await open([await created()], { unknown_fields: 'ignore' })
    expect(
      await sink.write(
        batchOf([
          { table: 't', data: { n: 0 } },
          { N: 1, more: 1 },
        ]),
      ),
    ).toEqual([
      { offset: 0n, reason: expect.stringContaining('no field of the payload has a column') },
    ])
  })

  test('a table that is emptied takes every partition again, once', async () => {
    const name = await created()
    const batches = [0, 1].map((partition) => batchOf(rows(2, 2 * partition), { partition }))
    const sink = await open([name])
    for (const batch of batches) await sink.write(batch)
    await python.call('empty', name)
    await sink.write(batches[0])
    const later = await open([name], { keep_snapshots: 1 })
    for (const batch of [...batches, ...batches]) await later.write(batch)
    expect(await numbers(name)).toEqual([0, 1, 2, 3])
    expect(later.logged[0]).toMatch(/^Skipped 2 records/)
  })

  test('merges its manifests, expires its snapshots, and writes bounds that prune files', async () => {
    const name = await created([['ok', 'identity']])
    await python.call('append', name, 0)
    const sink = await open([name], { keep_snapshots: 3 })
    for (let n = 1; n < 13; n++) {
      await sink.write(
        batchOf([{ n, text: `é${n}`, big: -n, ratio: n / 4, price: -n, day: n }], { from: n }),
      )
      if (n === 1) await python.call('tag', name)
    }
    expect(await numbers(name)).toEqual(rows(13).map(({ n }) => n))
    expect(await python.call('manifests', name)).toEqual([
      [13],
      [12],
      [11, 10, 9, 8, 7, 6, 5, 4, 3, 2],
      [1],
    ])
    // The other writer's, the tagged one and the newest three.
    expect(await python.call('snapshots', name)).toBe(5)
    for (const where of [
      'n = 4',
      "text = 'é4'",
      'big = -4',
      'ratio = 1.0',
      "price = '-4.00'",
      "day = '1970-01-05'",
    ]) {
      expect(
        [await python.call('planned', name, where), await numbers(name, where)],
        where,
      ).toEqual([1, [4]])
    }
  })

  test('takes records again after a rollback', async () => {
    const name = await created()
    const sink = await open([name])
    for (const count of [1, 2]) await sink.write(batchOf(rows(count)))
    await python.call('roll_back', name)
    await sink.write(batchOf(rows(2)))
    expect(await numbers(name)).toEqual([0, 1])
  })

  test('topics that a catalog without letter case would mix are refused', async () => {
    const name = await created()
    await expectKeptApart(await open(['{topic}']), [name, name.toUpperCase()])
  })
})
