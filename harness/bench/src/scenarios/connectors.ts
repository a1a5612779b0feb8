import assert from 'node:assert/strict'
import type { Sql } from 'postgres'
import { startDatabase, startOrders, timeConnector } from '../load/connectors.js'
import { secondsOf } from '../load/timing.js'
import { type Figures, ratio, type Scenario, type Trial } from '../scenario.js'

const rate = 'rows/s'
const peak = 'peak, MiB'
const direct = 'Direct inserts, 1,000,000'
const small = 'Sink, backlog of 100,000'
const large = 'Sink, backlog of 1,000,000'
const statementRows = 100

const identity = 'pico_topic, pico_partition, pico_offset, pico_timestamp, pico_topic_id'

const createTable = `CREATE TABLE orders (id bigserial PRIMARY KEY, pico_topic text,
  pico_partition integer, pico_offset bigint, pico_timestamp timestamptz, pico_topic_id text,
  pico_headers jsonb, pico_key bytea,  payload jsonb, created_at timestamptz DEFAULT now(),
  UNIQUE (${identity}))`

const insert = `INSERT INTO orders (${identity}, pico_key, payload)
  SELECT * FROM unnest($1::text[], $2::integer[], $3::bigint[], $4::timestamptz[], $5::text[], $6::bytea[], $7::text[]::jsonb[])
  ON CONFLICT (${identity}) DO NOTHING`

function numbers(from: number, length: number): number[] {
  return Array.from({ length }, (_, index) => from + index)
}

function orderOf(id: number): string {
  return JSON.stringify({ id, customer: `user-${id % 1000}`, total: id / 4, note: 'x'.repeat(140) })
}

async function assertRows(sql: Sql, count: number): Promise<void> {
  const matching = `SELECT count(*)::int FROM orders WHERE (payload->>'id')::bigint = pico_offset`
  assert.equal((await sql.unsafe(matching))[0]?.count, count)
}

async function insertDirectly(trial: Trial): Promise<Figures> {
  const { sql } = await startDatabase(trial, createTable)
  const count = trial.scaled(1000) * 1000
  const seconds = await secondsOf(async () => {
    for (let from = 0; from < count; from += statementRows) {
      const ids = numbers(from, statementRows)
      const same = <Value>(value: Value): Value[] => ids.map(() => value)
      const time = new Date().toJSON()
      await sql.unsafe(insert, [
        same('orders'),
        same(0),
        ids,
        same(time),
        same('0'.repeat(32)),
        same(null),
        ids.map(orderOf),
      ])
    }
  })
  await assertRows(sql, count)
  return { [rate]: count / seconds }
}

async function drainBacklog(trial: Trial, thousands: number): Promise<Figures> {
  const { url, sql } = await startDatabase(trial, createTable)
  const { nodeUrl, orders } = await startOrders(trial)
  const count = trial.scaled(thousands) * 1000
  for (let from = 0; from < count; from += 1000)
    await orders.append(numbers(from, 1000).map(orderOf))

  const settings = `topics = [{ topics = ["orders"] }]
    plugin_config = { connection_string = "${url}", target_table = "orders", payload_format = "json" }`
  const done = async (): Promise<boolean> =>
    ((await sql.unsafe('SELECT max(id)::int FROM orders'))[0]?.max ?? 0) >= count
  const sink = { nodeUrl, type: 'sink', settings }
  const { seconds, mebibytes } = await timeConnector(trial, sink, { done, pollMs: 50 })
  await assertRows(sql, count)
  return { [rate]: count / seconds, [peak]: mebibytes }
}

export default {
  title: 'The Postgres sink',
  method: `\`pico-connectors\`, with default settings, drains one partition of JSON records of about 200
    bytes into a \`JSONB\` table, ${statementRows} rows to a statement. The peer sends the same statements
    through the same driver, one after another, from rows that it makes up. Both wait for Postgres's
    fsync. The peak is the highest resident size of the connector process.`,
  chart: rate,
  subjects: {
    [direct]: insertDirectly,
    [small]: (trial) => drainBacklog(trial, 100),
    [large]: (trial) => drainBacklog(trial, 1000),
  },
  targets: [
    { label: 'Rate over direct inserts', value: ratio(rate, large, direct), atLeast: 0.5 },
    {
      label: 'Peak with ten times the backlog, over the first',
      value: ratio(peak, large, small),
      atMost: 1.25,
    },
  ],
} satisfies Scenario
