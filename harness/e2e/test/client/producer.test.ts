import { setTimeout as sleep } from 'node:timers/promises'
import { connect } from '@picomq/client'
import { eventually } from '@picomq/harness-services'
import fc from 'fast-check'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { startNode, type TestNode } from '../../src/index.js'
import { bodiesOf, collect, newName, numbers, relayWithFault, startRelay, text } from './helpers.js'

let node: TestNode
beforeAll(async () => {
  node = await startNode()
})
afterAll(() => node?.kill())

const json = { contentType: 'application/json' }
const retry = { delayMinMs: 1, delayMaxMs: 10 }

describe.each(['pico', 'ds'])('%s', (protocol) => {
  /** A stream forgets a producer only after a day, so a relay changes the producer's id instead. */
  const asNewProducer = { [protocol === 'ds' ? 'producer-id' : 'pico-producer-id']: 'another' }

  async function newTopic() {
    const stream = connect(protocol, node.url).stream(newName())
    await stream.create(json)
    return stream
  }
  const through = (url, { name }, options = {}) =>
    connect(protocol, url, { retry, ...options }).stream(name)

  test('records are batched, kept in order, and told their positions', async () => {
    const stream = await newTopic()
    const producer = stream.producer('p', { batchRecordsMax: 100 })
    const results = await Promise.all(numbers(1000).map((body) => producer.sendDurable(body)))
    const records = await collect(stream.records())
    expect(records.map(({ body }) => text(body))).toEqual(numbers(1000))
    expect(results).toEqual(records.map(({ position }) => ({ position })))
    await producer.close()
    await expect(producer.send('1')).rejects.toMatchObject({ kind: 'closed' })
  })

  test('each record is stored once through lost, refused, late and repeated requests', async () => {
    const faults = {
      none: ({ pass }) => pass(),
      lostRequest: ({ drop }) => drop(),
      lostReply: ({ forward, drop }) => forward().then(drop),
      timeout: ({ forward, refuse }) => forward().then(() => refuse(504)),
      landsAfterTimeout: ({ forward, refuse }) => refuse(504) && sleep(15).then(forward),
      unavailable: ({ refuse }) => refuse(503, { 'retry-after': 1 }),
      lostByProxy: ({ forward, refuse }) => forward().then(() => refuse(503)),
      overtaken: ({ pass }) => sleep(10).then(pass),
      repeated: ({ forward, pass }) => forward().then(pass),
    }
    const plan = fc.array(fc.constantFrom(...Object.keys(faults)), { minLength: 10, maxLength: 10 })
    const run = async (names) => {
      const stream = await newTopic()
      await stream.appendAs('-1', { id: 'p', epoch: 3, seq: 0 })
      const steps = [...names]
      const url = await startRelay(node.url, (exchange) =>
        faults[steps.shift() ?? 'none'](exchange),
      )
      const producer = through(url, stream).producer('p', { batchRecordsMax: 3, inFlightMax: 3 })
      const results = await Promise.all(numbers(40).map((body) => producer.sendDurable(body)))
      const records = await collect(stream.records('1'))
      expect(records.map(({ body }) => text(body))).toEqual(numbers(40))
      for (const [at, { position }] of results.entries()) {
        expect([undefined, records[at].position]).toContain(position)
      }
    }
    await Promise.all(fc.sample(plan, { seed: 20261225, numRuns: 30 }).map(run))
  })

  test('a request that is overtaken for longer than the node waits is made good', async () => {
    const stream = await newTopic()
    let refused = false
    const url = await startRelay(node.url, async ({ seq, pass }) => {
      if (seq === 2) await eventually(() => refused)
      await pass()
      refused ||= seq === 3
    })
    const producer = through(url, stream).producer('p', { batchRecordsMax: 1 })
    await Promise.all(numbers(5).map((body) => producer.sendDurable(body)))
    expect(await bodiesOf(stream)).toEqual(numbers(5))
  })

  test('a new producer takes over an id, and the old one fails for good', async () => {
    const stream = await newTopic()
    const old = stream.producer('p')
    await old.sendDurable('0')
    await stream.producer('p').sendDurable('1')
    const stale = { kind: 'stale_epoch', outcomeUnknown: false }
    await expect(old.sendDurable('2')).rejects.toMatchObject(stale)
    await expect(old.send('3')).rejects.toMatchObject(stale)
    await expect(old.flush()).rejects.toMatchObject(stale)
    expect(await bodiesOf(stream)).toEqual(['0', '1'])
  })

  test('a rival in the same epoch is refused, not taken for a repeat', async () => {
    const stream = await newTopic()
    await stream.producer('p', { epoch: 7 }).sendDurable('0')
    const rival = stream.producer('p', { epoch: 7 })
    await expect(rival.sendDurable('1')).rejects.toMatchObject({ kind: 'stale_epoch' })
  })

  test('a producer that was forgotten starts over', async () => {
    const stream = await newTopic()
    let forgotten = false
    const url = await startRelay(node.url, (exchange) =>
      exchange.pass(forgotten ? asNewProducer : {}),
    )
    const producer = through(url, stream).producer('p', { batchRecordsMax: 1 })
    await producer.sendDurable('0')
    forgotten = true
    await Promise.all(numbers(5, 1).map((body) => producer.sendDurable(body)))
    expect(await bodiesOf(stream)).toEqual(numbers(6))
  })

  test('a record whose fate was forgotten is reported, and never sent again', async () => {
    const stream = await newTopic()
    let forgotten = false
    const url = await startRelay(node.url, async ({ seq, pass, forward, drop }) => {
      if (forgotten || seq !== 1) return pass(forgotten || seq > 1 ? asNewProducer : {})
      await forward()
      forgotten = true
      drop()
    })
    const producer = through(url, stream).producer('p', { batchRecordsMax: 1 })
    const results = await Promise.allSettled(['0', '1'].map((body) => producer.sendDurable(body)))
    expect(results.map(({ reason }) => [reason.kind, reason.outcomeUnknown])).toEqual([
      ['sequence_gap', true],
      ['sequence_gap', false],
    ])
    expect(await bodiesOf(stream)).toEqual(['0'])
  })

  test('nothing reaches a topic that was created again', async () => {
    const stream = await newTopic()
    const producer = stream.producer('p')
    await producer.sendDurable('0')
    await stream.delete()
    await stream.create(json)
    await expect(producer.sendDurable('1')).rejects.toMatchObject({ kind: 'conflict' })
    expect(await bodiesOf(stream)).toEqual([])
  })

  test('nothing after a refused record is stored', async () => {
    const stream = await newTopic()
    const producer = stream.producer('p', { batchRecordsMax: 2 })
    const bodies = ['0', '1', '2', '3,3', '4', '5']
    const results = await Promise.allSettled(bodies.map((body) => producer.sendDurable(body)))
    expect(results[2].reason).toMatchObject({
      kind: 'bad_request',
      recordIndex: 1,
      outcomeUnknown: false,
    })
    expect(results.filter(({ status }) => status === 'fulfilled')).toHaveLength(2)
    expect(await bodiesOf(stream)).toEqual(['0', '1'])
  })
})

describe('a node that does not answer', () => {
  async function behind(startFaultyRelay, options = {}) {
    const direct = connect('pico', node.url).stream(newName())
    await direct.create()
    const url = await startFaultyRelay()
    return { direct, stream: connect('pico', url, { retry, ...options }).stream(direct.name) }
  }

  test('is given up on, and the record is stored once', async () => {
    const silence = () => relayWithFault(node.url, 1, ({ forward }) => forward())
    const { direct, stream } = await behind(silence, { timeoutMs: 500 })
    expect(await stream.producer('p').sendDurable('0')).toEqual({ position: undefined })
    expect(await bodiesOf(direct)).toEqual(['0'])
  })

  test('makes send wait once the buffer is full', async () => {
    let open = false
    const gate = ({ pass }) => eventually(() => open).then(pass)
    const { direct, stream } = await behind(() => relayWithFault(node.url, 1, gate))
    const producer = stream.producer('p', { bufferBytesMax: 10_000 })
    const body = Buffer.alloc(1000)
    let accepted = 0
    const sending = (async () => {
      for (; accepted < 50; accepted++) await producer.send(body.fill(65 + accepted))
    })()
    await direct.head()
    expect(accepted).toBe(9)
    open = true
    await sending.then(() => producer.close())
    const expected = numbers(50).map((at) => text(Buffer.alloc(1000, 65 + Number(at))))
    expect(await bodiesOf(direct)).toEqual(expected)
  })

  test('fails the producer when the budget is spent', async () => {
    const lossy = ({ seq, pass, drop }) => (seq > 0 ? drop() : pass())
    const { stream } = await behind(() => startRelay(node.url, lossy))
    const sent = stream.producer('p', { retryBudgetMs: 50 }).sendDurable('0')
    await expect(sent).rejects.toMatchObject({ kind: 'transport', outcomeUnknown: true })
  })
})
