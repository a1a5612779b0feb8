import { parseJson, RejectedError } from '@picomq/connector-sdk'
import { expect, test } from 'vitest'
import { matchRow } from './matching.js'

const cell = (type, json) =>
  matchRow([{ name: 'a', required: true, type }], parseJson(`{"a":${json}}`)).a
const long = { kind: 'integer', bits: 64 }
const money = { kind: 'decimal', precision: 4, scale: 2 }
const timestamp = { kind: 'timestamp', utc: true }

test.for([
  [long, '"-9223372036854775808"', -(2n ** 63n)],
  [long, '1.0e3', 1000n],
  [money, '-99.990', -9999n],
  [timestamp, '"1970-01-01t00:00:00.5-00:30"', 1_800_500_000n],
  [timestamp, '"1969-12-31 23:59:59.999999000"', -1n],
  [timestamp, '1714979289000001', 1_714_979_289_000_001n],
  [{ kind: 'float' }, '0.10', Math.fround(0.1)],
  [{ kind: 'time' }, '"00:00:01.25"', 1_250_000n],
])('%j takes %s', ([type, json, expected]) => {
  expect(cell(type, json)).toBe(expected)
})

test.for([
  [long, '9223372036854775808'],
  [long, '1.5'],
  [long, '1e999999999'],
  [long, '""'],
  [long, 'null'],
  [money, '100'],
  [money, '0.001'],
  [timestamp, '"2023-02-29 00:00:00"'],
  [timestamp, '1714979289000000000'],
  [timestamp, '1714979289000'],
  [timestamp, '"1969-12-31 23:59:59.9999999"'],
  [timestamp, '"2024-01-01T00:00:00+99:99"'],
  [{ kind: 'date' }, '"2024-01-01T10:00:00Z"'],
  [{ kind: 'float' }, '1e39'],
  [{ kind: 'float' }, '16777217'],
  [{ kind: 'double' }, '9007199254740993'],
  [{ kind: 'double' }, '1e-400'],
  [{ kind: 'string' }, '"\\ud800"'],
  [{ kind: 'binary' }, '"no base64"'],
  [{ kind: 'string' }, '1'],
])('%j rejects %s', ([type, json]) => {
  expect(() => cell(type, json)).toThrow(RejectedError)
})

test('a column may have the name of an inherited property', () => {
  expect(matchRow([{ name: 'valueOf', required: false, type: long }], {}).valueOf).toBeNull()
})

test('a field finds its column in any letter case, and one without a column rejects', () => {
  const fields = [{ name: 'at', required: false, type: timestamp }]
  expect(matchRow(fields, { AT: 1.5, none: null }, { timestamp_unit: 's' })).toEqual({
    at: 1_500_000n,
  })
  expect(() => matchRow(fields, { at: 0, AT: 0 })).toThrow(/"AT" has no column/)
  expect(matchRow(fields, { at: 0, more: 1 }, { unknown_fields: 'ignore' })).toEqual({ at: 0n })
})
