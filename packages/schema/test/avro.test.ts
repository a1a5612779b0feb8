import { buffer } from 'node:stream/consumers'
import avro from 'avsc'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { format } from '../src/avro/index.js'
import { faultOf, sourceOf } from './helpers.js'

const record = (fields, name = 'Order') => ({
  type: 'record',
  name,
  fields: Object.entries(fields).map(([name, type]) =>
    type.field ? { name, ...type.field } : { name, type },
  ),
})
const checksOf = (schema) => format.checks(sourceOf('AVRO', schema), 'envelope')
const everything = record({
  a: 'boolean',
  b: 'int',
  c: 'long',
  d: ['null', 'string', 'double'],
  e: { type: 'array', items: { type: 'map', values: 'bytes' } },
  f: { type: 'enum', name: 'E', symbols: ['X', 'Y'] },
  g: { type: 'fixed', name: 'F', size: 3 },
  h: 'float',
})

test('accepts what avsc writes, and refuses it cut short or extended', () => {
  const type = avro.Type.forSchema(everything)
  const { value } = checksOf(everything)
  const datum = fc.record({
    a: fc.boolean(),
    b: fc.integer(),
    c: fc.integer({ min: -(2 ** 50), max: 2 ** 50 }),
    d: fc.oneof(fc.constant(null), fc.string({ unit: 'grapheme' }), fc.double()),
    e: fc.array(fc.constant({ k: Buffer.from([255]) })),
    f: fc.constantFrom('X', 'Y'),
    g: fc.constant(Buffer.from('abc')),
    h: fc.float(),
  })
  fc.assert(
    fc.property(datum, fc.nat(), (each, cut) => {
      const bytes = type.toBuffer(each)
      expect(faultOf(value, bytes)).toBeUndefined()
      expect(faultOf(value, bytes.subarray(0, cut % bytes.length))).toBeDefined()
      expect(faultOf(value, [...bytes, 0])).toMatch(/left over/)
    }),
    { seed: 1 },
  )
})

const largest = [0xfe, ...Array(8).fill(0xff), 0x01]

test.each([
  ['the largest long', '"long"', largest, undefined],
  ['a long of 65 bits', '"long"', [...Array(9).fill(0xff), 0x02], 'a number has more than 64 bits'],
  ['an int of 33 bits', '"int"', [0x80, 0x80, 0x80, 0x80, 0x10], 'an int has more than 32 bits'],
  ['a boolean of 2', '"boolean"', [2], 'a boolean is neither 0 nor 1'],
  ['a string that is not UTF-8', '"string"', [2, 0xff], 'a string is not UTF-8'],
  ['2^63 nulls, at once', { type: 'array', items: 'null' }, [...largest, 0], undefined],
  ['a count that lies', { type: 'array', items: 'int' }, largest, 'it ends before the datum does'],
  ['a record that never ends', record({ a: 'Order' }), [], 'it is nested more than 200 deep'],
])('%s', (_, schema, bytes, fault) => {
  expect(faultOf(checksOf(schema).value, bytes)).toBe(fault)
})

test('the fields key and value describe the two parts', () => {
  const { key, value } = checksOf(record({ key: 'string', value: 'boolean' }))
  expect([faultOf(key, [2, 65]), faultOf(value, [1])]).toEqual([undefined, undefined])
  expect(faultOf(value, [2, 65])).toBeDefined()
  expect(checksOf(record({ key: 'string' })).value).toBeUndefined()
})

test.each(['null', 'deflate'])('a container file with the codec %s', async (codec) => {
  const file = (schema, datum) =>
    buffer(new avro.streams.BlockEncoder(schema, { codec }).end(datum))
  const { value } = checksOf(record({ id: 'long' }))
  const good = await file(record({ id: 'int' }), { id: 1 })
  expect(faultOf(value, good)).toBeUndefined()
  expect(faultOf(value, good.subarray(0, -1))).toBeDefined()
  expect(faultOf(value, await file(record({ id: 'string' }), { id: '' }))).toMatch(/cannot read/)
})

test.each([
  '{"type":"record","name":"R","fields":[{"name":"id"}]}',
  '{"type":"record","name":"R","fields":[{"name":"id","type":{"type":"map","name":"R"}}]}',
])('a container file whose schema is %s is refused for that', (text) => {
  const sized = (it) => [...avro.Type.forSchema('string').toBuffer(it)]
  const header = [...Buffer.from('Obj\x01'), 2, ...sized('avro.schema'), ...sized(text), 0]
  const { value } = checksOf(record({ id: 'long' }))
  expect(faultOf(value, Buffer.from([...header, ...Buffer.alloc(16)]))).toMatch(
    "the container's schema cannot be read",
  )
})

test.each([
  [
    'a new field with a default',
    { id: 'int', n: { field: { type: 'long', default: 2 ** 62 } } },
    true,
  ],
  [
    "a default of a union's second branch",
    { n: { field: { type: ['string', 'null'], default: null } } },
    true,
  ],
  [
    'a default for a record that holds a union',
    { n: { field: { type: record({ m: ['null', 'int'] }, 'N'), default: { m: 1 } } } },
    true,
  ],
  ['a new field without one', { id: 'int', n: 'long' }, false],
  ['a wider number', { id: 'long' }, true],
  ['a union that holds the type', { id: ['null', 'double'] }, true],
  ['another type', { id: 'string' }, false],
  ['a new name with an alias', { key: { field: { type: 'int', aliases: ['id'] } } }, true],
])('reading old data with %s', (_, fields, readable) => {
  const [reader, writer] = [fields, { id: 'int' }].map((each) => sourceOf('AVRO', record(each)))
  expect(format.obstacles({ reader, writer }).length === 0).toBe(readable)
})

test('a type may come from a reference, and from nowhere else', () => {
  const line = { name: 'Line', text: JSON.stringify(record({ n: 'int' }, 'Line')) }
  const { value } = format.checks(sourceOf('AVRO', record({ line: 'Line' }), [line]), 'registry')
  expect(faultOf(value, [2])).toBeUndefined()
  expect(() => checksOf(record({ line: 'constructor' }))).toThrow(/undefined type name/)
})

test('a schema with no type or no name is told so', () => {
  expect(() => checksOf({ name: 'Order', fields: [] })).toThrow('has no "type"')
  expect(() => checksOf(record({}, null))).toThrow('the "name" of a record is not a string')
})

test('a name may be wrapped in an object', () => {
  const state = { type: 'enum', name: 'State', symbols: ['NEW'] }
  const { value } = checksOf({ ...record({ a: state, b: { type: 'State' } }), namespace: 'shop' })
  expect([faultOf(value, [0, 0]), faultOf(value, [0, 2])]).toEqual([
    undefined,
    'the enum shop.State has no entry 1',
  ])
})

test("a union's default must match one of its branches", () => {
  const withDefault = (value) => record({ n: { field: { type: ['null', 'int'], default: value } } })
  expect(faultOf(checksOf(withDefault(1)).value, [2, 2])).toBeUndefined()
  expect(() => checksOf(withDefault('a'))).toThrow(/matches no branch/)
})

test("a namespace may hold a hyphen, and a name any letter, as in Java's library", () => {
  const schema = (fields) => ({ ...record(fields, 'Größe'), namespace: 'my-shop.1st' })
  const { value } = checksOf(schema({ höhe: 'int', next: ['null', 'my-shop.1st.Größe'] }))
  expect(faultOf(value, [2, 2, 2, 0])).toBeUndefined()
  const [reader, writer] = [{ höhe: 'int' }, {}].map((each) => sourceOf('AVRO', schema(each)))
  expect(format.obstacles({ reader, writer })).toEqual([expect.stringContaining('Größe.höhe')])
  expect(() => checksOf(record({}, 'a-b'))).toThrow(/invalid name/)
})

test("an alias that is another field's name is passed over", () => {
  const [reader, writer] = ['new', 'old'].map((doc) =>
    sourceOf('AVRO', {
      ...record({ a: 'int', b: { field: { type: 'int', aliases: ['a'] } } }),
      doc,
    }),
  )
  expect(format.obstacles({ reader, writer })).toEqual([])
})

test.each([
  [{ type: 'string' }, '"string"', true],
  [{ type: 'array', items: { type: 'int' } }, { type: 'array', items: 'int' }, true],
  [
    record({ n: ['null', 'a.B'] }, 'a.B'),
    { ...record({ n: ['null', 'B'] }, 'B'), namespace: 'a' },
    true,
  ],
  [{ type: 'int', logicalType: 'date' }, '"int"', false],
])('%j is the same schema as %j: %s', (one, other, same) => {
  const [a, b] = [one, other].map((each) => format.canonical(sourceOf('AVRO', each)))
  expect(a === b).toBe(same)
})

test.each([
  { type: 'int', order: 'DESCENDING' },
  { type: 'float', default: 'NaN' },
  { type: { type: 'enum', name: 'E', symbols: ['Ä'], default: 'Ä' }, default: 'Ä' },
])('a field may be %j, as in Java', (field) => {
  expect(faultOf(checksOf(record({ a: { field } })).value, [])).toMatch(/ends before/)
})
