import assert from 'node:assert/strict'
import { createWriteStream } from 'node:fs'
import { join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import type { Sql } from 'postgres'
import { startDatabase, startOrders, timeConnector } from '../load/connectors.js'
import { secondsOf } from '../load/timing.js'
import { type Figures, ratio, type Scenario, type Trial } from '../scenario.js'

const snapshotRate = 'read, rows/s'
const mirrorRate = 'written, rows/s'
const peak = 'peak, MiB'
const direct = 'COPY and direct upserts, 1,000,000'
const small = 'Connectors, 100,000'
const large = 'Connectors, 1,000,000'
const batchRows = 1000

const upsert = `INSERT INTO copy SELECT * FROM unnest($1::text[]::bigint[], $2::text[], $3::text[]::numeric[],
  $4::text[]::timestamptz[], $5::text[]) ON CONFLICT (id) DO UPDATE SET customer = excluded.customer,
  total = excluded.total, at = excluded.at, note = excluded.note`

function tablesOf(count: number): string {
  return `CREATE TABLE orders (id bigint PRIMARY KEY, customer text, total numeric, at timestamptz, note text);
    CREATE TABLE copy (LIKE orders INCLUDING ALL);
    INSERT INTO orders SELECT i, 'user-' || i % 1000, round(i / 4.0, 2), now(), repeat('x', 140)
    FROM generate_series(1, ${count}) i; ANALYZE orders`
}

async function assertEqual(sql: Sql): Promise<void> {
  assert.equal((await sql`TABLE orders EXCEPT TABLE copy LIMIT 1`).length, 0)
}

async function copyDirectly(trial: Trial): Promise<Figures> {
  const count = trial.scaled(1000) * batchRows
  const { sql } = await startDatabase(trial, tablesOf(count))
  const file = join(trial.folder(), 'orders.tsv')
  const reading = await secondsOf(async () =>
    pipeline(await sql`COPY orders TO STDOUT`.readable(), createWriteStream(file)),
  )
  let writing = 0
  for (let from = 0; from < count; from += batchRows) {
    const rows = await sql`SELECT id::text, customer, total::text, at::text, note FROM orders
      WHERE id > ${from} AND id <= ${from + batchRows}`.values()
    const columns = [0, 1, 2, 3, 4].map((at) => rows.map((row) => row[at]))
    writing += await secondsOf(async () => void (await sql.unsafe(upsert, columns)))
  }
  await assertEqual(sql)
  return { [snapshotRate]: count / reading, [mirrorRate]: count / writing }
}

async function mirror(trial: Trial, thousands: number): Promise<Figures> {
  const count = trial.scaled(thousands) * batchRows
  const { url, sql } = await startDatabase(trial, tablesOf(count))
  const { nodeUrl, orders } = await startOrders(trial)
  const run = (type: string, topics: string, config: string, rows: () => Promise<unknown>) => {
    const settings = `topics = [{ ${topics} }]
      plugin_config = { connection_string = "${url}", ${config} }`
    const done = async (): Promise<boolean> => Number(await rows()) >= count
    return timeConnector(trial, { nodeUrl, type, settings }, { done, pollMs: 20 })
  }

  const source = 'mode = "cdc", snapshot = "initial", tables = ["orders"]'
  const inTopic = async (): Promise<unknown> => (await orders.head()).next
  const read = await run('source', 'topic = "orders"', source, inTopic)
  const sink = 'write_mode = "mirror", target_table = "copy"'
  const inCopy = async (): Promise<unknown> => (await sql`SELECT max(id) FROM copy`)[0]?.max
  const written = await run('sink', 'topics = ["orders"]', sink, inCopy)
  await assertEqual(sql)
  return {
    [snapshotRate]: count / read.seconds,
    [mirrorRate]: count / written.seconds,
    [peak]: Math.max(read.mebibytes, written.mebibytes),
  }
}

export default {
  title: 'Mirroring a Postgres table',
  method: `\`pico-connectors\`, with default settings, takes a snapshot of a table with rows of about 200
    bytes into one partition, and then mirrors that into a second table. The peers are \`COPY\` to a
    file, and upserts of ${batchRows} rows to a statement through the same driver. The peak is the highest
    resident size of either connector process.`,
  chart: mirrorRate,
  subjects: {
    [direct]: copyDirectly,
    [small]: (trial) => mirror(trial, 100),
    [large]: (trial) => mirror(trial, 1000),
  },
  targets: [
    { label: 'Snapshot over COPY', value: ratio(snapshotRate, large, direct), atLeast: 0.3 },
    { label: 'Mirror over direct upserts', value: ratio(mirrorRate, large, direct), atLeast: 0.5 },
    {
      label: 'Peak with ten times the rows, over the first',
      value: ratio(peak, large, small),
      atMost: 1.25,
    },
  ],
} satisfies Scenario
