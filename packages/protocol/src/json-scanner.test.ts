import fc from 'fast-check'
import { expect, test } from 'vitest'
import { JsonScanner, jsonDepthMax } from './json-scanner.js'
import { parseJson, runSteps, splitJson } from './json-text.js'
import { decodeAppendJson } from './wire/json.js'
import { decodeAppendJsonInSteps } from './wire/large-json.js'

function outcome(work) {
  try {
    return work()
  } catch (error) {
    if (error.code === undefined) throw error
    return `refused${error.details.recordIndex ?? ''}`
  }
}

function scan(bytes, step = Infinity) {
  const scanner = new JsonScanner(bytes)
  while (!scanner.step(step));
}

const junk = ['', ...',:[]{}"\\-.e0 \n\0\xc3\xed\xf4\x80\xa0', '\\u12', '\\ud800', '=', 'null']
const damaged = (values) =>
  fc
    .tuple(values, fc.nat(1), fc.nat(), fc.nat(1), fc.constantFrom('', '', '', '', ...junk))
    .map(([value, indent, at, dropped, added]) => {
      const json = Buffer.from(JSON.stringify(value, null, indent)).toString('latin1')
      const cut = at % json.length
      return Buffer.from(
        json.slice(0, cut) + added + json.slice(cut + (added && dropped)),
        'latin1',
      )
    })

test('it accepts exactly what JSON.parse does, in steps of any size', () => {
  const values = fc.jsonValue({ stringUnit: 'grapheme' })
  const property = fc.property(damaged(values), fc.integer({ min: 1, max: 50 }), (bytes, step) => {
    const parses = outcome(() => void parseJson(bytes))
    expect(outcome(() => scan(bytes, step))).toBe(parses)
  })
  fc.assert(property, { seed: 17, numRuns: 3000 })
})

test('in a long string, each byte is judged wherever it lies in a word', () => {
  for (let byte = 0; byte < 256; byte++) {
    for (const at of [100, 101, 102, 103]) {
      const bytes = Buffer.from(`"${'x'.repeat(300)}"`).fill(byte, at, at + 1)
      expect(outcome(() => scan(bytes))).toBe(outcome(() => void parseJson(bytes)))
    }
  }
})

test('a client may nest only so deep, but what is stored can be read at any depth', () => {
  const nested = (depth) => Buffer.from('['.repeat(depth) + ']'.repeat(depth))
  scan(nested(jsonDepthMax))
  expect(() => scan(nested(jsonDepthMax + 1))).toThrow('it is nested more than 1000 deep')
  expect(splitJson(nested(5000))).toHaveLength(1)
})

test('a batch decodes in steps as it does whole, damaged or not', () => {
  const text = fc.string({ unit: fc.constantFrom('a', '"', '\\', ',', ']', '\n', 'é', '😀') })
  const headers = fc.oneof(
    fc.array(fc.record({ name: text, value_b64: fc.base64String() })),
    fc.dictionary(fc.constantFrom('name', 'body_b64'), text),
  )
  const record = fc.record({ body: text, key_b64: fc.base64String(), headers })
  const plain = (records) => JSON.stringify(records, (_, it) => (it?.buffer ? [...it] : it))
  const batches = damaged(fc.record({ records: fc.array(record, { maxLength: 4 }) }))
  const property = fc.property(batches, fc.constantFrom(1, 5, 100), (body, step) => {
    expect(outcome(() => plain(runSteps(decodeAppendJsonInSteps(body, step))))).toBe(
      outcome(() => plain(decodeAppendJson(body))),
    )
  })
  fc.assert(property, { seed: 11, numRuns: 1000 })
})

test.each([
  ['many records', `{"records":[${'{},'.repeat(200_000)}{}]}`, 'the batch holds 200001 records'],
  ['one vast record', `{"records":[{"body":[${'{},'.repeat(9000)}{}]}]}`, 'it has more parts'],
  ['another field', '{"records":[{"body":""}],"more":[{},{}]}', 'a JSON batch looks like'],
  ['depth', `{"records":${'['.repeat(2000)}`, 'nested more than 1000 deep'],
])('a large batch is refused for %s before any of it is built', (_, json, message) => {
  expect(() => runSteps(decodeAppendJsonInSteps(Buffer.from(json)))).toThrow(message)
})
