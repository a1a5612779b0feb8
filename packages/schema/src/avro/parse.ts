import { messageOf } from '@picomq/common'
import avro from 'avsc'
import { isObject, parseJson } from '../json-text.js'
import type { SchemaSource } from '../source.js'
import { escapeName, normalized, unescapeNames } from './names.js'

// avsc's own long refuses a default beyond 2^53. Values of this one are only ever defaults.
const anyLong = avro.types.LongType.__with({
  fromBuffer: (bytes: Buffer) => bytes.readBigInt64LE(),
  toBuffer: () => Buffer.alloc(8),
  fromJSON: (value: unknown) => value,
  toJSON: (value: unknown) => value,
  isValid: Number.isInteger,
  compare: (a: number, b: number) => Math.sign(a - b),
})

interface Copier {
  _copy(value: unknown, options: unknown): unknown
}

const WrappedUnion = avro.types.WrappedUnionType as new (
  schema: unknown,
  options: unknown,
) => avro.types.WrappedUnionType

/** Since Avro 1.12 a default may match any branch. avsc checks one by copying it to the first. */
class AnyDefaultUnion extends WrappedUnion implements Copier {
  _copy(value: unknown, options: unknown): unknown {
    for (const branch of this.types as unknown as Copier[]) {
      try {
        branch._copy(value, options ?? { coerce: 2, wrap: 2 })
        return value
      } catch {
        // The next branch may fit.
      }
    }
    throw new Error('it matches no branch')
  }

  /** avsc encodes each default in advance, for writes that never happen here. */
  _write(): void {}
}

export function parseAvro({ text, imports }: Omit<SchemaSource, 'type'>): avro.Type {
  const registry = Object.create(null)
  const parse = (each: string): avro.Type =>
    avro.Type.forSchema(normalized(parseJson(each)) as avro.Schema, {
      registry,
      noAnonymousTypes: true,
      typeHook(schema: unknown, options) {
        if (Array.isArray(schema)) return new AnyDefaultUnion(schema, options)
        const type = isObject(schema) ? schema.type : schema
        if (type === 'long') return anyLong
        if (isObject(schema)) adapt(schema)
        if (typeof schema !== 'string' || !schema.includes('.')) return undefined
        // As in Java, a name that its namespace lacks may be one in no namespace.
        const names = [schema.replace(/^\./, ''), schema.replace(/.*\./, '')].map(escapeName)
        return registry[names[0] as string] ?? registry[names[1] as string]
      },
    })
  return inOwnNames(() => {
    for (const each of imports) parse(each.text)
    return parse(text)
  })
}

/** Rewrites a named type, in place, to what avsc takes. */
function adapt(schema: Record<string, unknown>): void {
  checkShape(schema)
  const escaped = (name: unknown): unknown => (typeof name === 'string' ? escapeName(name) : name)
  const fields = Array.isArray(schema.fields) ? schema.fields.filter(isObject) : []
  const fieldNames = new Set(fields.map(({ name }) => escaped(name)))
  if (Array.isArray(schema.symbols)) {
    schema.symbols = schema.symbols.map(escaped)
    schema.default = escaped(schema.default)
  }
  for (const field of fields) {
    if (typeof field.order === 'string') field.order = field.order.toLowerCase()
    if (isObject(field.type) && field.type.type === 'enum') field.default = escaped(field.default)
    // JSON has no such numbers, so Java writes them as text.
    const inexact = field.type === 'float' || field.type === 'double'
    if (inexact && /^(NaN|-?Infinity)$/.test(String(field.default))) field.default = 0
  }
  for (const named of [schema, ...fields]) {
    named.name = escaped(named.name)
    // A field is found by its name before any alias, where avsc would call that ambiguous.
    if (Array.isArray(named.aliases)) {
      named.aliases = named.aliases.map(escaped).filter((alias) => !fieldNames.has(alias))
    }
  }
}

function inOwnNames<Result>(work: () => Result): Result {
  try {
    return work()
  } catch (error) {
    throw error instanceof RangeError ? error : new Error(unescapeNames(messageOf(error)))
  }
}

/** avsc refuses these too, in words that do not say what is wrong. */
function checkShape({ type, name = '' }: Record<string, unknown>): void {
  if (type === undefined) throw new Error('an object in it has no "type"')
  if (typeof name !== 'string') throw new Error(`the "name" of a ${type} is not a string`)
}

/** Throws unless Avro's resolution rules let `reader` read what `writer` wrote. */
export function resolve(reader: avro.Type, writer: avro.Type): void {
  inOwnNames(() => reader.createResolver(writer, { ignoreNamespaces: true }))
}
