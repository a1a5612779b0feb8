import { beforeEach, describe, expect, test } from 'vitest'
import { openDatabase } from './database.js'

let db: Awaited<ReturnType<typeof openDatabase>>
beforeEach(async () => {
  db = await openDatabase()
})

const refusal = (command) =>
  command.then(
    () => 'done',
    ({ code }) => code,
  )
const counter = async (name) => (await db.row('counters', { name }))?.value ?? 0

async function takeOver(writer) {
  await db.run('fence', { by: 'b', writer })
  await db.run('endTakeover', { by: 'b', writer, sealSlot: 9 })
}

describe('incarnations', () => {
  test('a node id is taken only from a run whose heartbeat stood still', async () => {
    const replaces = { id: 'a', heartbeat: 0 }
    expect(await refusal(db.register('c', 1))).toBe('conflict')
    await db.run('heartbeat', { by: 'a', acknowledgedSlots: 0 })
    expect(await refusal(db.register('c', 1, { replaces }))).toBe('conflict')
    const next = await db.register('c', 1, { replaces: { ...replaces, heartbeat: 1 } })
    expect(next.nodeEpoch).toBe(2)
    expect(await refusal(db.run('heartbeat', { by: 'a', acknowledgedSlots: 0 }))).toBe(
      'node_fenced',
    )
  })

  test('a node with another WAL is refused', async () => {
    await expect(db.register('c', 3, { walId: 'other' })).rejects.toThrow('is another one')
  })

  test('a fenced owner keeps its streams until its takeover ends', async () => {
    const { stream } = await db.create('t')
    const open = async () => (await db.run('openStream', { by: 'b', streamId: stream.id })).stream
    await db.run('fence', { by: 'b', writer: 'a' })
    expect(await open()).toMatchObject({ owner: 'a', epoch: 1 })
    await takeOver('a')
    expect(await open()).toMatchObject({ owner: 'b', epoch: 2 })
    expect([await counter('placed:a'), await counter('placed:b')]).toEqual([0, 1])
  })
})

describe('flushes', () => {
  test('a repeat does not put back an older state', async () => {
    const { stream } = await db.create('t')
    await db.flush(stream, 0, { seq: 'one' })
    await db.flush(stream, 1, { seq: 'two' })
    await db.flush(stream, 0, { seq: 'one' })
    expect(await db.row('streams')).toMatchObject({ absorbedSlot: 1, state: { seq: 'two' } })
  })

  test('of two takeovers, the one that has walked further has the last word on a producer', async () => {
    const { stream } = await db.create('t')
    await db.run('fence', { by: 'b', writer: 'a' })
    for (const lastSlot of [9, 5]) {
      const patch = { 'p:one': [0, 0, 0, lastSlot, null] }
      const flush = { streamId: stream.id, epoch: 1, firstSlot: 0, lastSlot, lastTimeMs: 0, patch }
      await db.run('commitProducers', { by: 'b', writer: 'a', flush })
    }
    expect(await db.rows('producers')).toMatchObject([{ value: [0, 0, 0, 9, null] }])
  })

  test('only a takeover that is under way commits for another writer', async () => {
    const { stream } = await db.create('t')
    const forOther = (slot) => refusal(db.flush(stream, slot, { closed: true }, { by: 'b' }))
    expect(await forOther(0)).toBe('conflict')
    await db.run('fence', { by: 'b', writer: 'a' })
    expect(await refusal(db.flush(stream, 0, {}))).toBe('node_fenced')
    expect(await forOther(0)).toBe('done')
    await takeOver('a')
    expect(await forOther(1)).toBe('conflict')
  })

  test('the first one makes a pending topic real', async () => {
    const { stream } = await db.create('t', { pending: true })
    expect(await counter('topics')).toBe(0)
    await db.flush(stream, 0, undefined)
    expect([(await db.row('topics')).state, await counter('topics')]).toEqual(['live', 1])
  })
})

describe('topics', () => {
  test('a create is safe to repeat, and a second one gets the holder of the name', async () => {
    const first = await db.create('t')
    expect(await db.create('t')).toEqual(first)
    expect(await db.create('u', { name: '/t' })).toEqual({ topic: first.topic, stream: undefined })
    expect(await counter('topics')).toBe(1)
  })

  test('a delete frees the name once the owner lets go, and no stream id is used again', async () => {
    const { stream } = await db.create('t')
    await db.run('beginDelete', { by: 'b', topicId: 't' })
    expect(await db.run('finishRemoval', { topicId: 't', letGoBy: 'b' })).toBe(false)
    await db.run('releaseStreams', {
      by: 'a',
      streams: [{ streamId: stream.id, epoch: 1, activeAtMs: 0 }],
    })
    expect(await db.run('finishRemoval', { topicId: 't', letGoBy: 'b' })).toBe(true)
    await db.run('reclaimRanges', null)
    expect((await db.create('u', { name: '/t' })).stream.id).toBeGreaterThan(stream.id)
  })

  test('a fork keeps the name of its source until it is deleted too', async () => {
    await db.create('t')
    await db.create('f', { fork: { topicId: 't', point: '0+0', offset: 0, sharedEnd: 0 } })
    for (const [topicId, left] of [
      ['t', ['live', 'tombstone']],
      ['f', []],
    ]) {
      await db.run('beginDelete', { by: 'a', topicId })
      await db.run('finishRemoval', { topicId, letGoBy: 'a' })
      expect((await db.rows('topics')).map(({ state }) => state).sort()).toEqual(left)
    }
  })

  test('an idle topic expires only by the word of its owner', async () => {
    const { stream } = await db.create('t', { settings: { ttlMs: 100 } })
    const expire = () => db.run('expireIfIdle', { topicId: 't' })
    db.nowMs += 150
    expect(await expire()).toBe(false)
    const streams = [{ streamId: stream.id, epoch: 1, activeAtMs: db.nowMs - 10 }]
    await db.run('releaseStreams', { by: 'a', streams })
    expect(await expire()).toBe(false)
    db.nowMs += 90
    expect(await expire()).toBe(true)
  })

  test('retention that has just been relaxed trims nothing', async () => {
    const { stream } = await db.create('t', { settings: { retentionMs: 5 } })
    const seen = { endOffset: 0, retentionMs: 5, retentionBytes: null }
    await db.run('alterTopic', { topicId: 't', changes: { retentionMs: null } })
    await db.run('applyRetention', {
      steps: [{ streamId: stream.id, seen, offset: 7, retainAtMs: null }],
    })
    expect((await db.row('streams')).startOffset).toBe(0)
  })
})

test('a refused command does not fail those that share its commit', async () => {
  await db.create('t', { settings: { partitions: 2 } })
  const resize = (partitions) => ({
    name: 'alterTopic',
    args: { topicId: 't', changes: { partitions } },
  })
  const outcomes = await db.commit(resize(3), resize(1), resize(4))
  expect(outcomes.map(({ ok }) => ok)).toEqual([true, false, true])
  expect(await db.rows('streams')).toHaveLength(4)
})
