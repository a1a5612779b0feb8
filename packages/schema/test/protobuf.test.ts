import protobuf from 'protobufjs'
import { expect, test } from 'vitest'
import { convert, format } from '../src/protobuf/index.js'
import { faultOf, sourceOf } from './helpers.js'

const proto3 = (body, imports) => sourceOf('PROTOBUF', `syntax = "proto3"; ${body}`, imports)
const shop = proto3(`
  package shop;
  import "google/protobuf/timestamp.proto";
  import "google/type/date.proto";
  option java_package = "com.example";
  option optimize_for = CODE_SIZE;
  message Order {
    reserved 9 to 11; reserved "old";
    string id = 1;
    optional int32 count = 2 [deprecated = true];
    oneof payment { string card = 3; Line voucher = 4; }
    map<string, Line> lines_by_sku = 5;
    repeated sint64 marks = 6;
    google.protobuf.Timestamp at = 7;
    google.type.Date due = 12;
    State state = 8;
    message Line { double price = 1; }
    enum State { NEW = 0; PAID = 1; }
  }
  message Note { bool seen = 1; }
  service Shop { rpc Watch(Note) returns (stream Order); }`)

test('accepts what protobufjs writes', () => {
  const Order = protobuf
    .parse(`syntax = "proto3"; message L { double price = 1; }
      message O { string id = 1; map<string, L> lines = 5; repeated sint64 marks = 6; fixed32 newer = 99; }`)
    .root.lookupType('O')
  const bytes = Order.encode({
    id: 'é',
    lines: { a: { price: 1 } },
    marks: [-1, 2],
    newer: 1,
  }).finish()
  const { value } = format.checks(shop, 'envelope')
  expect(faultOf(value, bytes)).toBeUndefined()
  expect(faultOf(value, bytes.subarray(0, -1))).toMatch(/out of range/)
})

test.each([
  [[0x08, 1], 'the field id has wire type 0, which does not hold string'],
  [[0x0a, 1, 0xff], 'the field id is not UTF-8'],
  [[0x22, 2, 0x08, 1], 'the field price has wire type 0, which does not hold double'],
  [[0, 0], 'a field has the number 0'],
])('refuses %j', (bytes, fault) => {
  expect(faultOf(format.checks(shop, 'envelope').value, bytes)).toBe(fault)
})

test('the messages Key and Value describe the two parts', () => {
  const text = 'message Value { required int32 n = 1; } message Key { optional string id = 1; }'
  const { key, value } = format.checks(sourceOf('PROTOBUF', text), 'envelope')
  expect([faultOf(key, [0x0a, 0]), faultOf(value, [0x08, 1])]).toEqual([undefined, undefined])
  expect(faultOf(value, [])).toBe('the required field n is missing')
})

test('message indexes pick the message', () => {
  const { value } = format.checks(shop, 'registry')
  expect(faultOf(value, [0, 0x0a, 0])).toBeUndefined()
  expect(faultOf(value, [2, 2, 0x08, 1])).toBeUndefined()
  expect(faultOf(value, [4, 0, 0, 0x08, 1])).toMatch(/price/)
  expect(faultOf(value, [2, 4])).toMatch(/name no message/)
})

test('source text and its descriptor are the same schema', () => {
  const serialized = sourceOf('PROTOBUF', convert(shop, true))
  expect(format.canonical(serialized)).toBe(format.canonical(shop))
  expect(convert(serialized, false)).toContain('map<string, .shop.Order.Line> lines_by_sku = 5;')
  const renamed = { ...shop, text: shop.text.replace('com.example', 'org.example') }
  expect(format.canonical(renamed)).not.toBe(format.canonical(shop))
})

test.each([
  ['syntax = "proto3";', 'json_name = "other"'],
  ['edition = "2023";', 'features.field_presence = IMPLICIT'],
])('%s [%s] makes another schema, and is kept in a descriptor', (head, option) => {
  const [plain, marked] = ['', `[${option}]`].map((each) =>
    sourceOf('PROTOBUF', `${head} message M { string first_name = 1 ${each}; }`),
  )
  expect(format.canonical(marked)).not.toBe(format.canonical(plain))
  expect(convert(sourceOf('PROTOBUF', convert(marked, true)), false)).toContain(`[${option}]`)
})

test('an import is one of the references, and is never read from a file', () => {
  const body = 'import "a.proto"; message M { A a = 1; }'
  const imports = [{ name: 'a.proto', text: 'syntax = "proto3"; message A { string s = 1; }' }]
  const { value } = format.checks(proto3(body, imports), 'envelope')
  expect(faultOf(value, [0x0a, 2, 0x08, 1])).toMatch(/field s/)
  expect(() => format.checks(proto3(body), 'envelope')).toThrow(/not among its references/)
})

const nested = 'message L { string s = 1; }'
const choice = 'oneof c { string a = 1; string b = 2; }'
const entry = (value) =>
  `repeated TagsEntry tags = 1; message TagsEntry { option map_entry = true; string key = 1; ${value} value = 2; }`

test.each([
  ['int32 n = 1;', 'int64 n = 1; string more = 9;', undefined],
  ['int32 n = 1;', 'repeated int32 n = 1;', undefined],
  ['int32 n = 1;', 'E n = 1; enum E { A = 0; }', undefined],
  ['string n = 1;', 'bytes other = 1;', undefined],
  ['int32 n = 1;', 'string n = 1;', 'field 1 of M: int32 cannot be read as string'],
  ['int32 n = 1;', 'sint32 n = 1;', 'int32 cannot be read as sint32'],
  ['fixed32 n = 1;', 'float n = 1;', 'fixed32 cannot be read as float'],
  ['double n = 1;', 'sfixed64 n = 1;', 'double cannot be read as sfixed64'],
  ['repeated int32 n = 1;', 'int32 n = 1;', 'repeated int32 cannot be read as int32'],
  [`bytes l = 1; ${nested}`, `L l = 1; ${nested}`, 'bytes cannot be read as L'],
  [`L l = 1; ${nested}`, `M l = 1; ${nested}`, 'L cannot be read as M'],
  [`L l = 1; ${nested}`, 'L l = 1; message L { float s = 1; }', 'field 1 of M.L: string cannot'],
  [nested, '', 'the reader has no message M.L'],
  ['string a = 1;', choice, undefined],
  ['optional string a = 1;', '', undefined],
  [choice, 'string a = 1; string b = 2;', undefined],
  [choice, '', undefined],
  ['oneof c { string a = 1; } string b = 2;', choice, 'the oneof c of M: it keeps one of several'],
  ['string a = 1; string b = 2;', choice, 'the oneof c of M'],
  [choice, 'oneof c { string a = 1; }', 'field 2 of M: the reader lacks this choice'],
  ['map<string, int32> tags = 1;', `${entry('int32')} string more = 2;`, undefined],
  [entry('int32'), 'map<string, int64> tags = 1;', undefined],
  ['map<string, int32> tags = 1;', entry('sint32'), 'map<string, int32> cannot be read'],
])('data of { %s } read as { %s }', (written, read, fault) => {
  const [reader, writer] = [read, written].map((fields) => proto3(`message M { ${fields} }`))
  expect(format.obstacles({ reader, writer })).toEqual(
    fault ? [expect.stringContaining(fault)] : [],
  )
})

test('a file may hold only an extension, in source text and as a descriptor', () => {
  const [one, other] = ['tag = 50001', 'tag = 50002'].map((field) =>
    proto3(`package api; import "google/protobuf/descriptor.proto";
      extend google.protobuf.MethodOptions { string ${field}; }`),
  )
  expect(format.canonical(sourceOf('PROTOBUF', convert(one, true)))).toBe(format.canonical(one))
  expect(format.canonical(other)).not.toBe(format.canonical(one))
  expect(faultOf(format.checks(proto3(''), 'registry').value, [0])).toMatch(/name no message/)
})

test.each(['Api api', 'Type type', 'Any any', 'Struct struct', 'FieldMask field_mask'])(
  'the well-known %s can be imported',
  (words) => {
    const [type, file] = words.split(' ')
    const body = `import "google/protobuf/${file}.proto"; message M { google.protobuf.${type} a = 1; }`
    expect(faultOf(format.checks(proto3(body), 'body').value, [0x08, 1])).toMatch(/wire type 0/)
  },
)

test.each(['\r\n', '\r'])('lines may end in %j', (end) => {
  const lines = ['// A note', 'message M {}']
  expect(format.canonical(proto3(lines.join(end)))).toBe(format.canonical(proto3(lines.join('\n'))))
})
