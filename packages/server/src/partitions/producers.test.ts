import { expect, test } from 'vitest'
import { accept, acceptKafka, judge, judgeKafka } from './producers.js'

/** One producer, whose state goes through JSON as it does on its way to a row. */
function ledger() {
  let known: never
  let offset = 0
  const keep = (value) => {
    known = JSON.parse(JSON.stringify(value))
  }
  return {
    accept: (stamp) => keep(accept(known, stamp, { offset: offset++, timeMs: 0 })),
    acceptKafka: (header) => keep(acceptKafka(known, header, { offset: 10 * ++offset, timeMs: 0 })),
    judge: (stamp) => judge(known, stamp),
    judgeKafka: (header) => judgeKafka(known, header),
  }
}

const kafka = (baseSequence, producerEpoch = 0) => ({
  producerId: 1,
  producerEpoch,
  baseSequence,
  count: 2,
})

test.for([
  [{ epoch: 3, seq: 1 }, { kind: 'next' }],
  [
    { epoch: 3, seq: 0 },
    { kind: 'repeat', seq: 0 },
  ],
  [
    { epoch: 3, seq: 2 },
    { kind: 'gap', expectedSeq: 1, receivedSeq: 2 },
  ],
  [
    { epoch: 2, seq: 1 },
    { kind: 'fenced', producerEpoch: 3 },
  ],
  [
    { epoch: 3, seq: 0, nonce: 'rival' },
    { kind: 'fenced', producerEpoch: 3 },
  ],
  [{ epoch: 4, seq: 0, nonce: 'rival' }, { kind: 'next' }],
  [
    { epoch: 4, seq: 1 },
    { kind: 'gap', expectedSeq: 0, receivedSeq: 1, newEpoch: true },
  ],
])('after epoch 3 and sequence 0, %j is %j', ([stamp, verdict]) => {
  const producers = ledger()
  producers.accept({ id: '__proto__', epoch: 3, seq: 0, nonce: 'mine' })
  expect(producers.judge({ id: '__proto__', nonce: 'mine', ...stamp })).toEqual(verdict)
})

test('a Kafka producer that is new to the stream may start at any sequence', () => {
  expect(ledger().judgeKafka(kafka(8)).kind).toBe('next')
})

test("a Kafka producer's last five batches are answered with their offsets", () => {
  const producers = ledger()
  for (let batch = 0; batch < 6; batch++) producers.acceptKafka(kafka(batch * 2, 1))
  expect(producers.judgeKafka(kafka(2, 1))).toEqual({ kind: 'repeat', offset: 20 })
  expect(producers.judgeKafka(kafka(0, 1)).kind).toBe('gap')
  expect(producers.judgeKafka(kafka(12, 1)).kind).toBe('next')
  expect(producers.judgeKafka(kafka(12, 0)).kind).toBe('fenced')
})

test('Kafka sequences wrap', () => {
  const producers = ledger()
  producers.acceptKafka(kafka(2 ** 31 - 1))
  expect(producers.judgeKafka(kafka(1)).kind).toBe('next')
})
