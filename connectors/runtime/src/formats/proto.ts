import { isJsonObject, type Json, type JsonObject, jsonNumber } from '@picomq/connector-sdk'
import protobuf from 'protobufjs'
import type { Converter, ConverterOptions } from './converter.js'
import * as values from './values.js'

type Given = Json | undefined
type Convert = (value: Given, path: string) => unknown

const asJson = { longs: String, enums: String, bytes: String, defaults: true, json: true }
const integerType = /^(s?)(u?)(int|fixed)(32|64)$/

/** Applies `convert` to a field's one value, or to each in its list or map. */
function eachValue(field: protobuf.Field, value: Given, path: string, convert: Convert): unknown {
  if (field.repeated)
    return values.arrayOf(value, path).map((item, i) => convert(item, values.join(path, i)))
  if (!field.map) return convert(value, path)
  const entries = Object.entries(values.objectOf(value, path))
  return Object.fromEntries(
    entries.map(([key, item]) => [key, convert(item, values.join(path, key))]),
  )
}

/** protobufjs gives 64-bit integers as text, and they become numbers again here. */
function toJson(type: protobuf.Type, message: JsonObject): JsonObject {
  for (const field of type.fieldsArray) {
    const { name, resolvedType } = field
    if ((message[name] ?? null) === null) continue
    message[name] = eachValue(field, message[name], '', (item) => {
      if (resolvedType instanceof protobuf.Type && isJsonObject(item))
        return toJson(resolvedType, item)
      return !resolvedType && field.type.endsWith('64') ? jsonNumber(String(item)) : item
    }) as Json
  }
  return message
}

function scalarOf({ type, resolvedType }: protobuf.Field, value: Given, path: string): unknown {
  if (resolvedType instanceof protobuf.Enum) {
    const named = typeof value === 'string' && Object.hasOwn(resolvedType.values, value)
    const symbols = (): string => `one of ${Object.keys(resolvedType.values).join(', ')}`
    return named || Number.isInteger(value) ? value : values.misfit(path, symbols())
  }
  const [, zigzag, unsigned, encoding, bits] = integerType.exec(type) ?? []
  if (bits) {
    const signed = encoding === 'int' ? !unsigned : zigzag === 's'
    const integer = values.integerOf(value, path, { bits: Number(bits), signed })
    return bits === '64' ? String(integer) : Number(integer)
  }
  if (type === 'float') return values.floatOf(value, path, 32)
  const { bytesOf, stringOf, booleanOf, floatOf } = values
  return ({ bytes: bytesOf, string: stringOf, bool: booleanOf }[type] ?? floatOf)(value, path)
}

/** protobufjs itself would coerce whatever does not fit. */
function fromJson(
  type: protobuf.Type,
  value: Given,
  path: string,
  options: ConverterOptions,
): object {
  const given = values.fieldsOf(value, path, { ...options, names: Object.keys(type.fields) })
  const isSet = (name: string): boolean => (given(name) ?? null) !== null
  for (const { oneof } of type.oneofsArray) {
    if (oneof.filter(isSet).length > 1) values.misfit(path, `given only one of ${oneof.join(', ')}`)
  }
  const fields = type.fieldsArray.flatMap((field) => {
    const { name, resolvedType } = field
    if (!isSet(name)) return field.required ? values.misfit(values.join(path, name), 'given') : []
    const convert: Convert = (item, at) =>
      resolvedType instanceof protobuf.Type
        ? fromJson(resolvedType, item, at, options)
        : scalarOf(field, item, at)
    return [[name, eachValue(field, given(name), values.join(path, name), convert)]]
  })
  return Object.fromEntries(fields)
}

export function protoConverter(type: protobuf.Type, options: ConverterOptions): Converter {
  return values.rejecting('Protobuf', {
    decode: (bytes) => toJson(type, type.toObject(type.decode(bytes), asJson)),
    encode: (value) => type.encode(type.fromObject(fromJson(type, value, '', options))).finish(),
  })
}
