import { base64, type Json, payloadBytes, RejectedError } from '@picomq/connector-sdk'
import avro from 'avsc'
import { type Converter, type ConverterOptions, depthMax, valuesMax } from './converter.js'
import * as values from './values.js'

/** The parts of an avsc type that are used here. Its own declarations leave most of them out. */
interface Type {
  readonly typeName: string
  readonly branchName: string
  readonly fields: { name: string; type: Type; defaultValue(): unknown }[]
  readonly types: Type[]
  readonly itemsType: Type
  readonly valuesType: Type
  decode(bytes: Buffer, position: number): { value: unknown; offset: number }
  toBuffer(value: unknown): Buffer
  isValid(value: unknown): boolean
}

const counts = avro.Type.forSchema('long')
const keys = avro.Type.forSchema('string')

function exactLong(): avro.Type {
  return avro.types.LongType.__with({
    fromBuffer: (bytes: Buffer) => bytes.readBigInt64LE(),
    toBuffer(value: bigint) {
      const bytes = Buffer.alloc(8)
      bytes.writeBigInt64LE(value)
      return bytes
    },
    fromJSON: BigInt,
    toJSON: Number,
    isValid: (value: unknown) => typeof value === 'bigint',
    compare: (a: bigint, b: bigint) => Math.sign(Number(a - b)),
  })
}

/**
 * avsc reads the plain values. The rest is walked here, because it believes any item count, and
 * ten damaged bytes would keep it reading for ever.
 */
function toJson(root: Type, bytes: Buffer): Json {
  let [position, valuesLeft] = [0, valuesMax]

  function plain(type: Pick<Type, 'decode'>): unknown {
    const { value, offset } = type.decode(bytes, position)
    if (offset < 0) throw new Error('it is cut short')
    position = offset
    return value
  }

  /** Items come in blocks. A negative count is followed by the block's size. */
  function blocks<Item>(readItem: () => Item): Item[] {
    const items: Item[] = []
    for (let count = Number(plain(counts)); count !== 0; count = Number(plain(counts))) {
      if (count < 0) plain(counts)
      if (Math.abs(count) > valuesLeft) throw new Error('it claims too many items')
      for (let left = Math.abs(count); left > 0; left--) items.push(readItem())
    }
    return items
  }

  function read(type: Type | undefined, depth: number): Json {
    if (!type) throw new Error('it names a branch that the union lacks')
    if (depth > depthMax || --valuesLeft < 0) throw new Error('it is too deep, or too large')
    const inner = (of: Type | undefined): Json => read(of, depth + 1)
    if (type.types) return read(type.types[Number(plain(counts))], depth)
    if (type.itemsType) return blocks(() => inner(type.itemsType))
    if (type.valuesType)
      return Object.fromEntries(blocks(() => [plain(keys), inner(type.valuesType)]))
    if (type.fields)
      return Object.fromEntries(type.fields.map((each) => [each.name, inner(each.type)]))
    const value = plain(type)
    if (typeof value === 'bigint' || typeof value === 'number') return values.numberJson(value)
    return value instanceof Uint8Array ? base64(value) : (value as Json)
  }

  const value = read(root, 0)
  if (position < bytes.length) throw new Error('bytes follow the value')
  return value
}

/** The first branch that takes the value. A string goes to a branch of strings if there is one. */
function branchOf(
  union: Type,
  value: Json | undefined,
  path: string,
  options: ConverterOptions,
): unknown {
  const first =
    typeof value === 'string' ? union.types.filter(({ typeName }) => typeName === 'string') : []
  for (const type of [...first, ...union.types]) {
    try {
      const converted = fromJson(type, value, path, options)
      if (type.isValid(converted))
        return converted === null ? null : { [type.branchName]: converted }
    } catch (error) {
      if (!(error instanceof RejectedError)) throw error
    }
  }
  values.misfit(path, union.types.map(({ branchName }) => branchName).join(' or '))
}

function fromJson(
  type: Type,
  value: Json | undefined,
  path: string,
  options: ConverterOptions,
): unknown {
  const inner = (of: Type, item: Json | undefined, step: string | number): unknown =>
    fromJson(of, item, values.join(path, step), options)
  switch (type.typeName) {
    case 'null':
      return (value ?? null) === null ? null : values.misfit(path, 'null')
    case 'boolean':
      return values.booleanOf(value, path)
    case 'int':
      return Number(values.integerOf(value, path, { bits: 32, signed: true }))
    case 'abstract:long':
      return values.integerOf(value, path, { bits: 64, signed: true })
    case 'float':
      return values.floatOf(value, path, 32)
    case 'double':
      return values.floatOf(value, path)
    case 'bytes':
    case 'fixed':
      return values.bytesOf(value, path)
    case 'string':
    case 'enum':
      return values.stringOf(value, path)
    case 'array':
      return values.arrayOf(value, path).map((item, index) => inner(type.itemsType, item, index))
    case 'map':
      return Object.fromEntries(
        Object.entries(values.objectOf(value, path)).map(([name, item]) => [
          name,
          inner(type.valuesType, item, name),
        ]),
      )
    case 'union:wrapped':
      return branchOf(type, value, path, options)
  }
  const given = values.fieldsOf(value, path, {
    ...options,
    names: type.fields.map(({ name }) => name),
  })
  return Object.fromEntries(
    type.fields.map((field) => {
      const fallback = given(field.name) === undefined ? field.defaultValue() : undefined
      return [
        field.name,
        fallback === undefined ? inner(field.type, given(field.name), field.name) : fallback,
      ]
    }),
  )
}

/** Reads and writes single Avro values. `imported` are the schemas of the types that it names. */
export function avroConverter(
  schema: string,
  options: ConverterOptions,
  imported: readonly string[] = [],
): Converter {
  const long = exactLong()
  const registry = {}
  const typeOf = (text: string): unknown =>
    avro.Type.forSchema(JSON.parse(text), {
      registry,
      wrapUnions: true,
      typeHook: (each) =>
        each === 'long' || (each as { type?: unknown })?.type === 'long' ? long : undefined,
    })
  for (const text of imported) typeOf(text)
  const type = typeOf(schema) as Type
  return values.rejecting('Avro', {
    decode: (bytes) => toJson(type, payloadBytes(bytes, 'avro')),
    encode: (value) => type.toBuffer(fromJson(type, value, '', options)),
  })
}
