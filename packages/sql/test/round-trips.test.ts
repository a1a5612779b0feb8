import { runCommands } from '@picomq/metadata'
import { expect, test } from 'vitest'
import { openDatabase } from '../src/sqlite/database.js'
import { row } from './rows.js'

const ids = Array.from({ length: 100 }, (_, index) => index + 1)
const blocks = [{ endOffset: 1, length: 9, timeMs: 0, recordTimeMs: 0 }]
const rangeOf = (streamId, objectId) =>
  row('ranges', { streamId, objectId, startOffset: 0, liveBytes: 9, blocks })

/** Runs a command as over a network, where statements that are sent together share a round trip. */
async function roundTripsOf(name, args) {
  const database = await openDatabase(':memory:', 'writer')
  await database.write(async ({ incarnations, objects, topics, streams, ranges }) => {
    await incarnations.insert(row('incarnations', { id: 'x', state: 'live' }))
    await incarnations.insert(row('incarnations', { id: 'dead', state: 'fenced' }))
    await objects.insert(row('objects', { id: 'new', reservedBy: 'x' }))
    await topics.insert(row('topics', { state: 'live', ttlMs: 5, dueAtMs: 0 }))
    for (const id of ids) {
      const due = { owner: 'dead', recallTo: -1, reclaimAtMs: 0 }
      await streams.insert(row('streams', { id, topicId: 'x', partition: id, ...due }))
      await ranges.insert(rangeOf(id, 'old'))
    }
  })
  let trips = 0
  let trip = null
  const travel = () =>
    (trip ??= new Promise(setImmediate).then(() => {
      trip = null
      trips++
    }))
  const remote = (table) =>
    new Proxy(table, {
      get:
        (_, method) =>
        (...values) =>
          travel().then(() => table[method](...values)),
    })
  const write = (work) =>
    database.write((tables) =>
      work(Object.fromEntries(Object.entries(tables).map(([key, table]) => [key, remote(table)]))),
    )
  const { outcomes } = await runCommands(
    { write },
    { calls: [{ name, args }], nowMs: 1, mark: 'm', seen: [] },
  )
  await database.close()
  expect(outcomes).toMatchObject([{ ok: true }])
  return trips
}

const swaps = ids.map((id) => ({ inputs: [rangeOf(id, 'old')], output: rangeOf(id, 'new') }))

test.each([
  ['reportActivity', { by: 'x', streams: ids.map((streamId) => ({ streamId, activeAtMs: 9 })) }],
  ['reclaimRanges', null],
  ['swapRanges', { by: 'x', objectId: 'new', swaps }],
  ['endTakeover', { by: 'x', writer: 'dead', sealSlot: 0 }],
])('%s does not hold the write lock for a round trip per stream', async (name, args) => {
  expect(await roundTripsOf(name, args)).toBeLessThan(30)
})
