import type { Json } from '@picomq/connector-sdk'
import { Builder } from 'flatbuffers'
import type { ConverterOptions } from '../converter.js'
import * as values from '../values.js'
import type { FlatSchema } from './schema.js'
import { alignOf, type Field, type Scalar, sizeOf, type Table, type Type } from './types.js'

type Given = Json | undefined

function scalarOf(
  { access, size, bool, symbols }: Scalar,
  value: Given,
  path: string,
): number | bigint {
  if (bool) return Number(values.booleanOf(value, path))
  if (access.startsWith('Float')) return values.floatOf(value, path, 8 * size)
  if (symbols && typeof value === 'string' && !symbols.has(value)) {
    values.misfit(path, `one of ${[...symbols.keys()].join(', ')}`)
  }
  const type = { bits: 8 * size, signed: !access.includes('Uint') }
  const integer = symbols?.get(value as string) ?? values.integerOf(value, path, type)
  return size === 8 ? integer : Number(integer)
}

function isInline({ kind }: Type): boolean {
  return kind === 'scalar' || kind === 'struct'
}

export function writeFlatBuffer(
  schema: FlatSchema,
  payload: Json,
  options: ConverterOptions,
): Uint8Array {
  const builder = new Builder()
  const fieldsOf = (
    fields: readonly Field[],
    value: Given,
    path: string,
  ): ((name: string) => Given) =>
    values.fieldsOf(value, path, { ...options, names: fields.map(({ name }) => name) })

  /** Fills a scalar, struct or array into `view`, whose padding is zero already. */
  function fill(view: DataView, at: number, type: Type, value: Given, path: string): void {
    if (type.kind === 'scalar') {
      const setters = view as unknown as Record<
        string,
        (at: number, value: unknown, little: true) => void
      >
      setters[`set${type.access}`]?.(at, scalarOf(type, value, path), true)
    } else if (type.kind === 'struct') {
      const given = fieldsOf(type.fields, value, path)
      for (const field of type.fields) {
        fill(view, at + field.place, field.type, given(field.name), values.join(path, field.name))
      }
    } else if (type.kind === 'array') {
      const items = values.arrayOf(value, path)
      if (items.length !== type.length) values.misfit(path, `an array of ${type.length}`)
      for (const [index, item] of items.entries()) {
        fill(view, at + index * sizeOf(type.item), type.item, item, values.join(path, index))
      }
    }
  }

  /** The builder grows downwards, so bytes go in last first. */
  function inline(type: Type, value: Given, path: string): number {
    const view = new DataView(new ArrayBuffer(sizeOf(type)))
    fill(view, 0, type, value, path)
    builder.prep(alignOf(type), view.byteLength)
    for (let at = view.byteLength - 1; at >= 0; at--) builder.writeInt8(view.getInt8(at))
    return builder.offset()
  }

  function vector(item: Type, value: Given, path: string): number {
    const items = values.arrayOf(value, path)
    const offsets = isInline(item)
      ? []
      : items.map((each, index) => apart(item, each, values.join(path, index)))
    builder.startVector(sizeOf(item), items.length, alignOf(item))
    if (isInline(item)) inline({ kind: 'array', item, length: items.length }, items, path)
    for (const offset of offsets.reverse()) builder.addOffset(offset)
    return builder.endVector()
  }

  function table({ fields, slots }: Table, value: Given, path: string): number {
    const given = fieldsOf(fields, value, path)
    // Whatever a table points to must be whole before the table is begun.
    const present = fields.flatMap((field) => {
      const [item, at] = [given(field.name) ?? null, values.join(path, field.name)]
      if (item === null) return field.required ? values.misfit(at, 'given') : []
      const { type } = field
      const actual =
        type.kind === 'union' ? type.members.get(String(given(`${field.name}_type`))) : type
      if (!actual) values.misfit(`${at}_type`, 'the name of a member of the union')
      return [{ field, item, at, offset: isInline(type) ? undefined : apart(actual, item, at) }]
    })
    builder.startObject(slots)
    for (const { field, item, at, offset } of present) {
      if (offset === undefined) inline(field.type, item, at)
      else builder.addOffset(offset)
      builder.slot(field.place)
    }
    return builder.endObject()
  }

  /** Writes a value that is reached by an offset. */
  function apart(type: Type, value: Given, path: string): number {
    if (type.kind === 'string') return builder.createString(values.stringOf(value, path))
    if (type.kind === 'vector') return vector(type.item, value, path)
    return type.kind === 'table' ? table(type, value, path) : inline(type, value, path)
  }

  builder.finish(table(schema.root, payload, ''), schema.identifier)
  return builder.asUint8Array()
}
