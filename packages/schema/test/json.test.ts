import fc from 'fast-check'
import { expect, test } from 'vitest'
import { format } from '../src/json/index.js'
import { faultOf, sourceOf } from './helpers.js'

const checksOf = (schema, imports) => format.checks(sourceOf('JSON', schema, imports), 'envelope')
const obstacles = (reader, writer) =>
  format.obstacles({ reader: sourceOf('JSON', reader), writer: sourceOf('JSON', writer) })
const text = { type: 'string' }
const draft2020 = 'https://json-schema.org/draft/2020-12/schema'
const closed = (properties, required = []) => ({
  type: 'object',
  properties,
  required,
  additionalProperties: false,
})

test('a refusal says where and why', () => {
  const { value } = checksOf(closed({ id: { type: 'integer' } }, ['id']))
  expect(faultOf(value, '{"id":1}')).toBeUndefined()
  expect(faultOf(value, '{"id":"1"}')).toBe('/id must be integer')
  expect(faultOf(value, '{"id":1,"x":2}')).toBe('it must NOT have additional properties ("x")')
  expect(faultOf(checksOf({ multipleOf: 2 }).value, '3')).toBe('it must be a multiple of 2')
  expect(faultOf(value, '{')).toMatch(/^it is not JSON/)
})

test('the properties key and value describe the two parts, and keep their references', () => {
  const { key, value } = checksOf({
    properties: { key: text, value: { $ref: '#/$defs/n' } },
    $defs: { n: { type: 'number' } },
  })
  expect([faultOf(key, '"a"'), faultOf(value, '1')]).toEqual([undefined, undefined])
  expect([faultOf(key, '1'), faultOf(value, '"a"')]).toEqual([
    'it must be string',
    'it must be number',
  ])
})

test.each([
  [
    { $schema: 'http://json-schema.org/draft-04/schema#', minimum: 1, exclusiveMinimum: true },
    2,
    1,
  ],
  [{ $schema: 'https://json-schema.org/draft-07/schema', $id: 'urn:a:b', const: 1 }, 1, 2],
  [
    { $schema: 'https://json-schema.org/draft/2019-09/schema', unevaluatedProperties: false },
    {},
    { a: 1 },
  ],
  [{ prefixItems: [text] }, ['a'], [1]],
  [{ pattern: '^\\_$' }, '_', 'a'],
  [{ multipleOf: 0.01 }, 0.07, 0.071],
  [{ multipleOf: 0.01 }, -600_000.07, 600_000.071],
  [{ multipleOf: 1 }, 1e22, 1e-10],
  [{ id: 'http://example.com/old', properties: { a: { id: 'a', const: 1 } } }, { a: 1 }, { a: 2 }],
  [
    { $ref: '#/definitions/n', type: 'string', maximum: 1, definitions: { n: { minimum: 2 } } },
    2,
    1,
  ],
  [{ $schema: draft2020, $ref: '#/$defs/n', maximum: 2, $defs: { n: { minimum: 2 } } }, 2, 3],
  [
    {
      $schema: draft2020,
      items: { $dynamicRef: '#n' },
      $defs: { n: { $dynamicAnchor: 'n', ...text } },
    },
    ['a'],
    [1],
  ],
  [
    { anyOf: [{}], unevaluatedProperties: { ...text, nullable: true, pattern: '^\\_$' } },
    { a: null, b: '_' },
    { a: '' },
  ],
  [
    { properties: { title: text }, enum: [{ title: 'a' }, { title: 1 }] },
    { title: 'a' },
    { title: 1 },
  ],
  [{ required: ['constructor'] }, { constructor: 1 }, {}],
])('%j', (schema, good, bad) => {
  const { value } = checksOf(schema)
  expect(faultOf(value, JSON.stringify(good))).toBeUndefined()
  expect(faultOf(value, JSON.stringify(bad))).toBeDefined()
})

test('a reference is one of the imports, and is never fetched', () => {
  const { value } = checksOf({ $ref: 'name.json' }, [
    { name: 'name.json', text: '{"type":"string"}' },
  ])
  expect(faultOf(value, '1')).toBe('it must be string')
  const placed = checksOf({ $id: 'https://example.com/a.json', items: { $ref: 'b.json' } }, [
    { name: 'b.json', text: 'false' },
  ])
  expect(faultOf(placed.value, '[1]')).toBe('/0 boolean schema is false')
  expect(() => checksOf({ $ref: 'name.json' })).toThrow(/can't resolve reference/)
  expect(() => checksOf({ unevaluatedItems: { $ref: 'name.json' } })).toThrow(/name.json/)
  expect(() => checksOf({ $async: true, type: 'string' })).toThrow(/\$async/)
  expect(() => checksOf({ type: 'text' })).toThrow(/schema is invalid/)
})

const tagged = (tag) => closed({ tag: { const: tag } }, ['tag'])
const tree = (type) => closed({ n: { type }, next: { $ref: '#' } })

test.each([
  ['a new optional property', closed({ a: text, b: text }), closed({ a: text })],
  ['a property no longer required', closed({ a: text }), closed({ a: text }, ['a'])],
  ['more values', { enum: [1, 2, 3] }, { enum: [1, 2] }],
  ['a wider range', { type: 'number', minimum: 0 }, { type: 'integer', exclusiveMinimum: 0 }],
  ['a finer step', { type: 'number', multipleOf: 0.01 }, { type: 'number', multipleOf: 0.1 }],
  ['a nullable type', { oneOf: [{ type: 'null' }, text] }, text],
  ['a new tagged branch', { oneOf: [1, 2, 3].map(tagged) }, { oneOf: [1, 2].map(tagged) }],
  ['a wider recursive type', tree('number'), tree('integer')],
  ['a new description', { ...text, description: 'a name' }, { ...text, maxLength: 3 }],
])('%s is compatible one way only', (_, wider, narrower) => {
  expect(obstacles(wider, narrower)).toEqual([])
  expect(obstacles(narrower, wider)).not.toEqual([])
})

/** Twelve types, each of which refers to all. */
const tangle = (extra, n) => {
  const names = [...'abcdefghijkl']
  const links = Object.fromEntries(names.map((name) => [name, { $ref: `#/$defs/${name}` }]))
  const $defs = Object.fromEntries(
    names.map((name) => [name, { ...closed({ ...links, n }), ...extra }]),
  )
  return { $ref: '#/$defs/a', $defs }
}

test.each([{}, { unevaluatedProperties: false }])('a description changes nothing: %j', (extra) => {
  const [reader, writer] = ['new', 'old'].map((description) =>
    tangle({ ...extra, description }, { ...text, description }),
  )
  expect(obstacles(reader, writer)).toEqual([])
})

test('a change within a recursive schema is judged once', () => {
  const [wider, narrower] = ['number', 'integer'].map((type) => tangle({}, { type }))
  expect(obstacles(wider, narrower)).toEqual([])
  expect(obstacles(narrower, wider)[0]).toMatch(/\.n: the reader refuses the type number/)
})

test.each([700, 5000])('%i properties may share one definition', (count) => {
  const many = (length, schema) =>
    Object.fromEntries(Array.from({ length }, (_, index) => [`p${index}`, schema]))
  const { value } = checksOf({
    properties: many(count, { $ref: '#/definitions/one' }),
    definitions: { one: closed(many(30, text)) },
  })
  expect(faultOf(value, '{"p699":{"p1":1}}')).toMatch(/\/p699\/p1.*string/)
})

test('a new property of an open object is refused with the way out', () => {
  expect(obstacles({ properties: { a: text } }, { type: 'object' })).toEqual([
    '$.a: the writer allows any value here, since it does not set "additionalProperties": false',
  ])
})

test('a reader that is called compatible accepts every value that the writer does', () => {
  const scalars = [null, true, 0, 1, 2, 1.5, '', 'a', 'ab']
  const values = [
    ...scalars,
    [],
    {},
    ...scalars.flatMap((it) => [[it], [it, it], { a: it }, { b: it }, { c: it }, { a: it, b: 1 }]),
  ]
  const small = fc.integer({ min: 0, max: 2 })
  const { schema } = fc.letrec((tie) => {
    const inner = fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(true, false, text, { type: 'integer' }),
      tie('schema'),
    )
    const pair = fc.tuple(inner, inner)
    const keywords = {
      type: fc.subarray(['null', 'integer', 'number', 'string', 'array', 'object'], {
        minLength: 1,
      }),
      enum: fc.subarray(scalars, { minLength: 1 }),
      required: fc.subarray(['a', 'b']),
      properties: fc.record({ a: inner, b: inner }, { requiredKeys: [] }),
      patternProperties: fc.record({ '^[ac]': inner }),
      additionalProperties: inner,
      items: fc.oneof(inner, pair),
      not: inner,
      anyOf: pair,
      oneOf: pair,
      allOf: pair,
      minimum: small,
      exclusiveMaximum: small,
      maxLength: small,
      minItems: small,
    }
    const keyword = fc.oneof(
      ...Object.entries(keywords).map(([name, value]) => fc.record({ [name]: value })),
    )
    return {
      schema: fc.array(keyword, { maxLength: 3 }).map((parts) => Object.assign({}, ...parts)),
    }
  })

  let compatible = 0
  fc.assert(
    fc.property(schema, schema, fc.boolean(), (base, change, widen) => {
      const [reader, writer] = widen
        ? [{ ...base, ...change }, base]
        : [base, { ...base, ...change }]
      if (obstacles(reader, writer).length > 0) return
      compatible++
      const [reads, writes] = [reader, writer].map((each) => checksOf(each).value)
      const allowed = values
        .map((value) => JSON.stringify(value))
        .filter((it) => !faultOf(writes, it))
      expect(allowed.filter((it) => faultOf(reads, it))).toEqual([])
    }),
    { seed: 3, numRuns: 100 },
  )
  expect(compatible).toBeGreaterThan(30)
})
