import { missing, startPostgres } from '@picomq/harness-services'
import { parsePostgresUrl, Session } from '@picomq/postgres'
import { expect, onTestFinished, test } from 'vitest'
import { openMetadata } from '../src/index.js'
import { queries as postgresQueries } from '../src/postgres/database.js'
import { SqliteConnection, queries as sqliteQueries } from '../src/sqlite/connection.js'

const due = (table, column) => [table, { [column]: { lte: 5 } }, { orderBy: [column], limit: 9 }]

/** The selections that must cost the same with a million rows as with ten. */
const hotShapes = [
  ['counters', { name: 'a' }],
  ['log', { position: { gt: 5 } }, { orderBy: ['position'], limit: 9 }],
  ['incarnations', { id: 'a' }],
  ['incarnations', { state: 'live' }],
  due('incarnations', 'sweepAtMs'),
  ['topics', { id: 'a' }],
  ['topics', { name: '/a' }],
  ['topics', { name: { gt: '/a', lt: '/b' }, state: 'live' }, { orderBy: ['name'], limit: 9 }],
  ['topics', { forkOf: 'a' }],
  due('topics', 'dueAtMs'),
  ['streams', { id: 1 }],
  ['streams', { topicId: 'a', partition: 0 }],
  ['streams', { topicId: 'a' }, { orderBy: ['partition'] }],
  ['streams', { owner: 'a' }, { limit: 9 }],
  ['streams', { recallTo: { gte: -1 } }],
  ...['reclaimAtMs', 'retainAtMs', 'compactAtMs'].map((column) => due('streams', column)),
  ['ranges', { streamId: 1, endOffset: { gt: 5 } }, { orderBy: ['endOffset'], limit: 9 }],
  ['ranges', { streamId: 1 }, { orderBy: ['endOffset'], descending: true, limit: 1 }],
  ['ranges', { objectId: 'a' }],
  ['ranges', { objectId: 'a', originId: { gt: 5 } }, { orderBy: ['originId'], limit: 9 }],
  ['objects', { reservedBy: 'a' }],
  ...['inspectAtMs', 'deadAtMs'].map((column) => due('objects', column)),
  ['schemas', { fingerprint: 'a' }],
  ['subjectVersions', { subject: 'a' }, { orderBy: ['version'] }],
  ['subjectVersions', { schemaId: 1 }],
  ['tokens', { issuedBy: 'a' }],
]

async function unindexed(shapes, queries, usesIndex) {
  const texts = []
  for (const [table, where, options] of shapes) {
    const query = queries[table].select(where, options)
    if (!(await usesIndex(query))) texts.push(query.text)
  }
  return texts
}

async function expectIndexes(queries, usesIndex) {
  expect(await unindexed(hotShapes, queries, usesIndex)).toEqual([])
  const scans = [
    ['streams', { bytes: 1 }],
    ['streams', { owner: 'a' }, { orderBy: ['bytes'] }],
  ]
  expect(await unindexed(scans, queries, usesIndex)).toHaveLength(2)
}

test('SQLite neither scans nor sorts for a hot query', async () => {
  const { db } = new SqliteConnection(':memory:', 'writer')
  await expectIndexes(sqliteQueries, ({ text, values }) =>
    db
      .prepare(`explain query plan ${text}`)
      .all(values)
      .every(({ detail }) => /^SEARCH/.test(detail)),
  )
})

test.skipIf(missing('postgres'))('Postgres neither scans nor sorts for a hot query', async () => {
  const server = await startPostgres()
  onTestFinished(() => server.stop())
  await (await openMetadata(server.url)).close()
  const session = new Session(parsePostgresUrl(server.url), { silenceMs: 60_000 })
  await expectIndexes(postgresQueries, async ({ text, values }) => {
    const plan = (await session.query(`explain ${text}`, values)).join('\n')
    return /Index Cond/.test(plan) && !/Seq Scan|Sort/.test(plan)
  })
  await session.close()
})
