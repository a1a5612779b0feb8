// Avro's container file. The library's own would drop the field ids and metadata that Iceberg needs.
import { randomBytes } from 'node:crypto'
import { deflateRawSync, inflateRawSync } from 'node:zlib'
import { FatalError } from '@picomq/connector-sdk'
import avro from 'avsc'

export interface RecordSchema {
  readonly type: 'record'
  readonly name: string
  readonly fields: readonly { name: string; 'field-id': number; type: unknown }[]
}

type Entry = Record<string, unknown>

const bigLong = avro.types.LongType.__with({
  fromBuffer: (bytes: Buffer) => bytes.readBigInt64LE(),
  toBuffer(value: bigint) {
    const bytes = Buffer.alloc(8)
    bytes.writeBigInt64LE(BigInt.asIntN(64, value))
    return bytes
  },
  fromJSON: BigInt,
  toJSON: Number,
  isValid: (value: unknown) => typeof value === 'bigint',
  compare: (a: bigint, b: bigint) => Number(a - b),
})

function typeOf(schema: unknown): avro.Type {
  const typeHook = (each: unknown): avro.Type | undefined =>
    each === 'long' || (each as Entry).type === 'long' ? bigLong : undefined
  return avro.Type.forSchema(schema as avro.Schema, { typeHook, wrapUnions: 'never' })
}

const sync = { name: 'sync', type: { type: 'fixed', name: 'Sync', size: 16 } }
const header = typeOf({
  type: 'record',
  name: 'Header',
  fields: [
    { name: 'magic', type: { type: 'fixed', name: 'Magic', size: 4 } },
    { name: 'meta', type: { type: 'map', values: 'bytes' } },
    sync,
  ],
})
const block = typeOf({
  type: 'record',
  name: 'Block',
  fields: [{ name: 'count', type: 'long' }, { name: 'data', type: 'bytes' }, sync],
})

export function writeAvro(
  schema: RecordSchema,
  entries: readonly Entry[],
  metadata: Record<string, string>,
): Buffer {
  const type = typeOf(schema)
  const sync = randomBytes(16)
  const texts = { ...metadata, 'avro.schema': JSON.stringify(schema), 'avro.codec': 'deflate' }
  const meta = Object.fromEntries(Object.entries(texts).map(([k, v]) => [k, Buffer.from(v)]))
  const data = deflateRawSync(Buffer.concat(entries.map((entry) => type.toBuffer(entry))))
  return Buffer.concat([
    header.toBuffer({ magic: Buffer.from('Obj\x01'), meta, sync }),
    block.toBuffer({ count: BigInt(entries.length), data, sync }),
  ])
}

/** Gives a function that reads the next value, and one that says whether bytes are left. */
function cursorOver(bytes: Buffer) {
  let at = 0
  return {
    more: (): boolean => at < bytes.length,
    next<Value>(type: avro.Type): Value {
      const { value, offset } = type.decode(bytes, at)
      if (offset < 0) throw new FatalError('an Avro file of the table is cut short')
      at = offset
      return value
    },
  }
}

export function readAvro(bytes: Buffer): { schema: RecordSchema; entries: Entry[] } {
  const file = cursorOver(bytes)
  const { meta } = file.next<{ meta: Record<string, Buffer> }>(header)
  const codec = String(meta['avro.codec'] ?? 'null')
  if (codec !== 'null' && codec !== 'deflate') {
    throw new FatalError(
      `an Avro file of the table is compressed with ${codec}; only gzip is supported`,
    )
  }
  const schema = JSON.parse(String(meta['avro.schema']))
  const type = typeOf(schema)
  const entries: Entry[] = []
  while (file.more()) {
    const { data } = file.next<{ data: Buffer }>(block)
    const records = cursorOver(codec === 'deflate' ? inflateRawSync(data) : data)
    while (records.more()) entries.push(records.next(type))
  }
  return { schema, entries }
}
