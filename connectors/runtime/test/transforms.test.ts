import { readFileSync } from 'node:fs'
import { parseJson, stringifyJson } from '@picomq/connector-sdk'
import { parse } from 'smol-toml'
import { expect, test } from 'vitest'
import { buildTransforms } from '../src/transforms/pipeline.js'

async function transformed(toml, json) {
  const pipeline = await buildTransforms(parse(toml, { integersAsBigInt: 'asNeeded' }), '.')
  const payload = parseJson(json)
  const result = stringifyJson(pipeline.apply(payload, 'json'))
  expect(stringifyJson(payload)).toBe(json)
  return result
}

test.each([
  [
    'add_fields.fields = [{key="a",value={static=2}}, {key="b",value={static=9007199254740993}}]',
    '{"a":1.10,"b":9007199254740993}',
  ],
  [
    'add_fields.fields = [{key="__proto__",value={static={on=2024-05-06}}}]',
    '{"a":1.10,"__proto__":{"on":"2024-05-06"}}',
  ],
  [
    'update_fields.fields = [{key="a",value={static=2}}, {key="b",value={static=3},condition="key_exists"}]',
    '{"a":2}',
  ],
  ['delete_fields.fields = ["a"]', '{}'],
  ['delete_fields = {fields = ["a"], enabled = false}', '{"a":1.10}'],
  ['unwrap_envelope.field = "constructor"', '{"a":1.10}'],
  ['unwrap_envelope.field = "a"\ndelete_fields.fields = ["a"]', '1.10'],
  ['delete_fields.fields = ["a"]\nunwrap_envelope.field = "a"', '{}'],
])('%s', async (toml, expected) => {
  expect(await transformed(toml, '{"a":1.10}')).toBe(expected)
})

test.each([
  ['date_time', /^"\d{4}-.*Z"$/],
  ['timestamp_seconds', /^\d{10}$/],
  ['timestamp_millis', /^\d{13}$/],
  ['timestamp_micros', /^\d{16}$/],
  ['timestamp_nanos', /^\d{19}$/],
  ['uuid_v4', /^"[\da-f-]{36}"$/],
])('computes %s', async (computed, form) => {
  const toml = `add_fields.fields = [{key="v",value={computed="${computed}"}}]\nunwrap_envelope.field = "v"`
  expect(await transformed(toml, '{}')).toMatch(form)
})

test.each([
  ['key_pattern={exact="id"}', 'id'],
  ['key_pattern={starts_with="n"}', 'name none'],
  ['key_pattern={ends_with="e"}, value_pattern="is_not_null"', 'name price'],
  ['key_pattern={regex="^.i"}', 'list'],
  ['value_pattern={equals=1.1}', 'price'],
  ['value_pattern={equals=[1,{a=true}]}', 'list'],
  ['value_pattern={equals=9007199254740992}', ''],
  ['value_pattern={greater_than=9007199254740992}', 'id'],
  ['value_pattern={between=[1.1,2]}', 'price'],
  ['value_pattern={contains="n"}', 'name'],
  ['value_pattern="is_number"', 'id price'],
  ['value_pattern="is_object"', ''],
])('filters by %s', async (pattern, kept) => {
  const json = '{"id":9007199254740993,"name":"ann","price":1.10,"none":null,"list":[1,{"a":true}]}'
  const result = await transformed(`filter_fields.patterns = [{${pattern}}]`, json)
  expect(Object.keys(JSON.parse(result)).join(' ')).toBe(kept)
})

test.each([
  ['data.ssn', '{"data":{"ssn":1,"a":2},"ssn":3}', '{"data":{"a":2},"ssn":3}'],
  ['data.ssn', '{"data.ssn":1,"data":"text"}', '{"data":"text"}'],
  ['ssn', '[{"ssn":1},[{"ssn":2,"a":3}],"b"]', '[{},[{"a":3}],"b"]'],
  ['a.b.ssn', '{"a":[{"b":[{"ssn":1}]}],"a.b":{"ssn":2}}', '{"a":[{"b":[{}]}],"a.b":{}}'],
  ['a.1.ssn', '{"a":[{"ssn":1},{"ssn":2}]}', '{"a":[{"ssn":1},{}]}'],
])('deletes the path %s from %s', async (path, json, expected) => {
  expect(await transformed(`delete_fields.fields = ["${path}"]`, json)).toBe(expected)
})

test.each([{ delete_fields: { fields: ['ssn'] } }, { filter_fields: { keep_fields: ['a'] } }])(
  '%j lets nothing pass that it cannot see into',
  async (tables) => {
    const { apply } = await buildTransforms(tables, '.')
    const text = '[{"a":1.10,"ssn":7}]'
    expect(apply(text, 'text')).toBe('[{"a":1.10}]')
    expect(String(apply(Buffer.from(text), 'raw'))).toBe('[{"a":1.10}]')
    expect(apply(null, 'raw')).toBe(null)
    const opaque = [
      ['ssn=7', 'text'],
      [text, 'json'],
      [Buffer.from([255]), 'raw'],
      [Buffer.from('1'), 'avro'],
    ]
    for (const [payload, schema] of opaque) {
      expect(() => apply(payload, schema)).toThrow('cannot remove fields')
    }
  },
)

test('a path that leads into a string of JSON rejects the record', async () => {
  await expect(
    transformed('delete_fields.fields = ["data.ssn"]', '{"data":"{\\"ssn\\":1}"}'),
  ).rejects.toThrow('inside a string')
})

test("the guide's example does what it says", async () => {
  const guide = readFileSync(
    new URL('../../../docs/connectors-transforms.md', import.meta.url),
    'utf8',
  )
  const toml = /```toml\n(.*?)```/s.exec(guide)[1].replaceAll('transforms.', '')
  expect(JSON.parse(await transformed(toml, '{"data":{"a":1,"_b":2,"c":null}}'))).toEqual({
    a: 1,
    origin: 'shop',
    seen_at: expect.any(String),
  })
})

test.each([
  ['drop_fields.fields = []', 'transforms.drop_fields: must be one of add_fields'],
  [
    'add_fields.fields = [{key="a",value={}}]',
    'transforms.add_fields.fields[0].value: must have either',
  ],
  [
    'filter_fields.patterns = [{key_pattern={regex="("}}]',
    'must be a JavaScript regular expression',
  ],
  [
    'avro_convert = {source_format="json",target_format="avro"}',
    'needs just one of schema_path, schema_json',
  ],
])('refuses %s', async (toml, message) => {
  await expect(transformed(toml, '{}')).rejects.toThrow(message)
})
