import { execFileSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { parseJson, RejectedError } from '@picomq/connector-sdk'
import { listenOnLoopback, missing, tempFolder } from '@picomq/harness-services'
import fc from 'fast-check'
import { describe, expect, onTestFinished, test } from 'vitest'
import { bodyCodec } from '../src/formats/body.js'
import { buildTransforms } from '../src/transforms/pipeline.js'

const fixtures = fileURLToPath(new URL('fixtures', import.meta.url))

async function converter(format, settings) {
  const build = (source_format, target_format) =>
    buildTransforms(
      { [`${format}_convert`]: { source_format, target_format, ...settings } },
      fixtures,
    )
  const [encoder, decoder] = [await build('json', format), await build(format, 'json')]
  return {
    encode: (value) => Buffer.from(encoder.apply(value, 'json')),
    decode: (bytes) => decoder.apply(bytes, format),
  }
}

/** Damaged bytes give a value or a rejection: no other error, and no endless read. */
function expectToSurviveDamage({ decode }, good) {
  const damage = fc.tuple(fc.nat(good.length - 1), fc.uint8Array({ minLength: 1, maxLength: 6 }))
  const survives = ([at, bytes]) => {
    const damaged = Buffer.from(good)
    damaged.set(bytes.subarray(0, good.length - at), at)
    try {
      decode(damaged)
    } catch (error) {
      expect(error).toBeInstanceOf(RejectedError)
    }
  }
  fc.assert(fc.property(damage, survives), { seed: 1, numRuns: 300 })
}

describe('Avro', () => {
  const schema_json = JSON.stringify({
    type: 'record',
    name: 'Order',
    fields: [
      { name: 'id', type: 'long' },
      { name: 'note', type: ['null', 'long', 'string'], default: null },
      { name: 'count', type: { type: 'long', logicalType: 'timestamp-millis' }, default: 3 },
      { name: 'parts', type: { type: 'array', items: 'Order' }, default: [] },
      { name: 'blobs', type: { type: 'map', values: 'bytes' }, default: {} },
    ],
  })
  const order = parseJson(`{"id":-9007199254740993,"note":"12","count":1,"blobs":{"a":"/w=="},
    "parts":[{"id":1,"note":9007199254740993,"count":2,"parts":[],"blobs":{}}]}`)

  test('writes the bytes of the specification, with defaults', async () => {
    const { encode } = await converter('avro', { schema_json, field_mappings: { key: 'id' } })
    expect(encode({ key: 64, note: 'foo' }).toString('hex')).toBe('80010406666f6f060000')
  })

  test('keeps every value, in a transform and in a block', async () => {
    const avro = await converter('avro', { schema_json })
    const codec = await bodyCodec({ schema: 'avro', avro_schema_json: schema_json }, fixtures)
    expect(codec.decode(avro.encode(order))).toEqual(order)
    expect(avro.decode(codec.encode(order, 'json'))).toEqual(order)
    expectToSurviveDamage(avro, avro.encode(order))
  })

  test('rejects a misfit, an extra field unless told to drop it, and an absurd count', async () => {
    const { encode } = await converter('avro', { schema_json })
    const lax = await converter('avro', { schema_json, conversion_options: { strict_mode: false } })
    expect(lax.encode({ id: 1, other: 1 })).toEqual(encode({ id: 1 }))
    const codec = await bodyCodec({ schema: 'avro', avro_schema_json: schema_json }, fixtures)
    expect(() => codec.encode({ id: 1, other: 1 }, 'json')).toThrow('other is not in the schema')
    const float = await converter('avro', { schema_json: '"float"' })
    for (const value of [16_777_217, 1e39]) expect(() => float.encode(value)).toThrow('32-bit')
    expect(() => encode({ id: 1, parts: [{ id: 1.5 }] })).toThrow(
      'parts.0.id must be a whole number',
    )
    expect(() => encode({ id: 1, other: 1 })).toThrow('other is not in the schema')
    const { decode } = await converter('avro', { schema_json: '{"type":"array","items":"null"}' })
    expect(() => decode(Buffer.from('feffffffffff0100', 'hex'))).toThrow('too many items')
  })
})

describe.skipIf(missing('protoc'))('Protobuf, beside protoc', () => {
  const protoc = (flag, input) =>
    execFileSync('protoc', [flag, 'order.proto'], { cwd: fixtures, input })
  const order =
    parseJson(`{"id":-9007199254740993,"name":"é","color":"BLUE","blob":"/w==","count":0,
    "lines":[{"unit_price":18446744073709551615}],"totals":{"a":9007199254740993}}`)
  const asText = `id: -9007199254740993 name: "é" color: BLUE blob: "\\377"
    lines { unit_price: 18446744073709551615 } totals { key: "a" value: 9007199254740993 }`

  async function fromRegistry() {
    const schema = readFileSync(join(fixtures, 'order.proto'), 'utf8')
    const server = createServer((_, response) => response.end(JSON.stringify({ schema })))
    onTestFinished(() => server.close())
    return {
      schema_registry_url: `http://127.0.0.1:${await listenOnLoopback(server)}/schemas/ids/1`,
    }
  }

  function fromDescriptors() {
    const descriptor_set = join(tempFolder(), 'order.pb')
    protoc(`--descriptor_set_out=${descriptor_set}`)
    return { descriptor_set }
  }

  test.each([
    ['a file', () => ({ schema_path: 'order.proto' })],
    ['descriptors', fromDescriptors],
    ['a registry', fromRegistry],
  ])('agrees both ways, with a schema from %s', async (_, source) => {
    const { encode, decode } = await converter('proto', await source())
    const theirs = protoc('--encode=shop.Order', asText)
    expect(decode(theirs)).toEqual(order)
    expect(protoc('--decode=shop.Order', encode(order))).toEqual(
      protoc('--decode=shop.Order', theirs),
    )
  })

  test('rejects what would be coerced, and survives damage', async () => {
    const proto = await converter('proto', {
      schema_path: 'order.proto',
      message_type: 'shop.Order',
    })
    expect(() => proto.encode({ count: -1 })).toThrow(
      'count must be a whole number that fits an unsigned 32-bit',
    )
    expect(() => proto.encode({ color: 'PINK' })).toThrow('color must be one of RED, BLUE')
    expectToSurviveDamage(proto, proto.encode(order))
  })
})

describe.skipIf(missing('flatc'))('FlatBuffers, beside flatc', () => {
  const point = '{"flag":true,"x":1.5,"pair":[-1,2]}'
  const full = `{"id":-9007199254740993,"name":"é","color":"Green","count":0,"at":${point},"path":[${point},${point}],
    "tags":["a",""],"bytes":[1,255,3],"gifts":[{"note":"n"}],"extra_type":"Other","extra":{"name":"inner"},"top":18446744073709551615}`

  test.each([full, '{"name":"","path":[]}'])('agrees both ways, case %#', async (json) => {
    const folder = tempFolder()
    const flatc = (...args) =>
      execFileSync(
        'flatc',
        ['--strict-json', '--defaults-json', join(fixtures, 'order.fbs'), ...args],
        { cwd: folder },
      )
    function theirReading(bytes) {
      writeFileSync(join(folder, 'read.bin'), bytes)
      flatc('--json', '--', 'read.bin')
      return parseJson(readFileSync(join(folder, 'read.json'), 'utf8'))
    }
    writeFileSync(join(folder, 'given.json'), json)
    flatc('--binary', 'given.json')
    const theirs = readFileSync(join(folder, 'given.bin'))
    const flat = await converter('flatbuffer', { schema_path: 'order.fbs' })
    expect(flat.decode(theirs)).toEqual(theirReading(theirs))
    expect(theirReading(flat.encode(parseJson(json)))).toEqual(theirReading(theirs))
    expectToSurviveDamage(flat, theirs)
  })

  test('rejects a value that does not fit', async () => {
    const { encode } = await converter('flatbuffer', { schema_path: 'order.fbs' })
    expect(() => encode({})).toThrow('name must be given')
    expect(() => encode({ name: '', bytes: [256] })).toThrow('bytes.0 must be a whole number')
    expect(() => encode({ name: '', extra: {} })).toThrow('extra_type must be')
  })
})
