import fc from 'fast-check'
import { describe, expect, test, vi } from 'vitest'
import * as wire from '../index.js'

const seeded = { seed: 20261225, numRuns: 200 }
const utf8 = (text) => new TextEncoder().encode(text)
const text = fc.string({ unit: 'binary', maxLength: 12 })
const bytes = fc.option(
  fc.oneof(
    fc.uint8Array({ maxLength: 24 }),
    text.map(utf8),
    text.map((rest) => utf8(`\ufeff\ufffd${rest}`)),
  ),
)
const headers = fc.array(fc.record({ name: text, value: bytes }), { maxLength: 3 })
const fields = { key: bytes, headers, body: bytes }
const inputs = fc.array(fc.record(fields), { minLength: 1, maxLength: 5 })
const position = { offset: fc.maxSafeNat(), timestampMs: fc.maxSafeInteger() }
const stored = fc.array(fc.record({ ...fields, ...position }), { maxLength: 5 })

const plain = (value) =>
  JSON.parse(
    JSON.stringify(value, function (key, item) {
      return this[key] instanceof Uint8Array ? [...this[key]] : item
    }),
  )

async function withoutBuffer() {
  const real = Buffer
  // Only the module under test may miss it: the test runner needs its own.
  Object.defineProperty(globalThis, 'Buffer', {
    configurable: true,
    get: () => (new Error().stack.split('\n')[2].includes('bytes.ts') ? undefined : real),
  })
  vi.resetModules()
  const loaded = await import('../index.js')
  Object.defineProperty(globalThis, 'Buffer', { configurable: true, writable: true, value: real })
  expect(loaded.encodeUtf8('a')).not.toBeInstanceOf(real)
  return loaded
}

describe.each([
  ['with Buffer', async () => wire],
  ['without Buffer', withoutBuffer],
])('%s', (_name, load) => {
  test.each([
    ['AppendBinary', inputs],
    ['ReadBinary', stored],
    ['ReadJson', stored],
  ])('%s keeps every byte', async (form, records) => {
    const loaded = await load()
    const codecs = {
      ...loaded,
      encodeReadJson: (given) => `[${given.map(loaded.encodeRecordJson)}]`,
    }
    fc.assert(
      fc.property(records, (given) => {
        const decoded = codecs[`decode${form}`](codecs[`encode${form}`](given))
        expect(plain(decoded)).toEqual(plain(given))
      }),
      seeded,
    )
  })
})

test('the binary batch has the documented layout', () => {
  const record = { key: null, headers: [{ name: 'h', value: utf8('v') }], body: utf8('hi') }
  expect(Buffer.from(wire.encodeAppendBinary([record])).toString('hex')).toBe(
    '01 00000001 ffffffff 00000001 00000001 68 00000001 76 00000002 6869'.replaceAll(' ', ''),
  )
})

test('a binary batch that is cut or padded is refused', () => {
  fc.assert(
    fc.property(inputs, fc.nat(), (records, cut) => {
      const whole = wire.encodeAppendBinary(records)
      for (const bad of [whole.subarray(0, cut % whole.length), Uint8Array.of(...whole, 0)]) {
        expect(() => wire.decodeAppendBinary(bad)).toThrow(
          expect.objectContaining({ code: 'bad_request' }),
        )
      }
    }),
    seeded,
  )
})

test.each([
  ['02 00000000', 'version 2'],
  ['01 00000000', 'no records'],
  ['01 ffffffff', 'claims 4294967295 records'],
  ['01 00000001 ffffffff ffffffff 00000000', 'record 0: it claims 4294967295 headers'],
  ['01 00000001 ffffffff 00000000 7fffffff', 'record 0: its body claims 2147483647 bytes'],
  ['01 00000001 fffffffe 00000000 00000000', 'record 0: its key claims -2 bytes'],
  ['01 00000001 ffffffff 00000001 00000001 ff ffffffff 00000000', 'name is not UTF-8'],
])('binary %s is refused', (hex, message) => {
  expect(() => wire.decodeAppendBinary(Buffer.from(hex.replaceAll(' ', ''), 'hex'))).toThrow(
    message,
  )
})

test.each([
  ['{', 'not JSON'],
  ['[]', 'looks like'],
  ['{"records":[]}', 'no records'],
  ['{"records":[{"body":"a"},{}]}', 'record 1: it needs "body"'],
  ['{"records":[{"body":{"id":1}}]}', 'must be a string'],
  ['{"records":[{"body":"a","body_b64":"YQ=="}]}', 'both'],
  ['{"records":[{"body_b64":"Y Q="}]}', 'not base64'],
  ['{"records":[{"body":"\\ud800"}]}', 'not valid Unicode'],
  ['{"records":[{"body":"a","header":{}}]}', '"header" is not one of'],
  ['{"records":[{"body":"a","headers":{"n":1}}]}', '"value" must be a string'],
])('JSON %s is refused', (json, message) => {
  expect(() => wire.decodeAppendJson(utf8(json))).toThrow(message)
})

test('a JSON batch may start with a BOM and give headers as an object', () => {
  const records = wire.decodeAppendJson(
    utf8('\ufeff{"records":[{"body":"a","headers":{"n":"v"}}]}'),
  )
  expect(plain(records)).toEqual([
    { key: null, headers: [{ name: 'n', value: [118] }], body: [97] },
  ])
})

test.each([
  ['binary', wire.encodeAppendBinary, wire.decodeAppendBinary],
  ['JSON', (records) => JSON.stringify({ records }), wire.decodeAppendJson],
])('%s appends are held to the limits', (_form, encode, decode) => {
  const pass = (records) => () => decode(encode(records))
  const record = (count) => ({
    key: null,
    headers: Array(count).fill({ name: '', value: null }),
    body: null,
  })
  const { recordsMax, headersPerRecordMax } = wire.appendLimits
  const tooLarge = expect.objectContaining({ code: 'too_large' })
  expect(pass([record(headersPerRecordMax)])()).toHaveLength(1)
  expect(pass([record(headersPerRecordMax + 1)])).toThrow(tooLarge)
  expect(pass(Array(recordsMax + 1).fill(record(0)))).toThrow(tooLarge)
})
