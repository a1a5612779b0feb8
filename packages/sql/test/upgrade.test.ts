import { readFileSync } from 'node:fs'
import { missing, startPostgres } from '@picomq/harness-services'
import Sqlite from 'better-sqlite3'
import { expect, onTestFinished, test } from 'vitest'

const script = (dialect, name) =>
  readFileSync(new URL(`../migrations/${dialect}/${name}.sql`, import.meta.url), 'utf8')

const http = [7, 1_700_000_000_000, 2, 5, 'nönce']
const kafka = [8, 1_700_000_000_001, 0, [[0, 1, 8]]]
const states = [
  {},
  { closed: true, seq: 'a"b', forgot: true, 'p:"ü.$': http, 'k:12': kafka },
  { 'p:x': http },
]
const streams = states.map(
  (state, id) => `(${id}, 0, 1, -1, 0, 0, 0, 0, 0, 0, '${JSON.stringify(state)}')`,
)
const fill = `insert into pico_streams (id, "partition", epoch, absorbed_slot, start_offset, end_offset, bytes,
  last_time_ms, active_at_ms, small_ranges, state) values ${streams}`

async function expectProducersMoved(dialect, run, select) {
  for (const text of [script(dialect, '0000_initial'), fill, script(dialect, '0001_journal')])
    await run(text)
  const parsed = async (text) =>
    (await select(text)).map((row) => [...row.slice(0, -1).map(String), JSON.parse(row.at(-1))])
  expect(await parsed('select producers, state from pico_streams order by id')).toEqual([
    ['0', {}],
    ['2', { closed: true, seq: 'a"b' }],
    ['1', {}],
  ])
  expect(
    await parsed('select stream_id, key, time_ms, value from pico_producers order by 1, 2'),
  ).toEqual([
    ['1', 'k:12', '1700000000001', kafka],
    ['1', 'p:"ü.$', '1700000000000', http],
    ['2', 'p:x', '1700000000000', http],
  ])
}

test("format 1's producers get rows of their own, on SQLite", async () => {
  const db = new Sqlite(':memory:')
  await expectProducersMoved(
    'sqlite',
    (text) => db.exec(text),
    (text) => db.prepare(text).raw().all(),
  )
})

test.skipIf(missing('postgres'))('and on Postgres', async () => {
  const server = await startPostgres()
  onTestFinished(() => server.stop())
  const url = await server.createDatabase()
  const query = (text) => server.query(text, url)
  await expectProducersMoved('postgres', query, query)
})
