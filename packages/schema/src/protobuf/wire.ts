import { isUtf8 } from 'node:buffer'
import protobuf from 'protobufjs'

const wire = { varint: 0, sized: 2, groupStart: 3, groupEnd: 4 } as const
const depthMax = 100

/** A field's value apart from its label, which is all that a map's key and value have. */
export type Value = Pick<protobuf.Field, 'name' | 'type' | 'resolvedType' | 'delimited'>

function wireTypeOf({ type, resolvedType, delimited }: Value): number {
  if (resolvedType instanceof protobuf.Enum) return wire.varint
  if (resolvedType) return delimited ? wire.groupStart : wire.sized
  return (protobuf.types.basic as Record<string, number>)[type] as number
}

export function keyOf(map: protobuf.Field): Value {
  const { keyType } = map as unknown as protobuf.MapField
  return { name: map.name, type: keyType, resolvedType: null, delimited: false }
}

/**
 * Throws unless the bytes are a message of the type. A decoder would pass over a known field of the
 * wrong wire type as if it were unknown, and so accept nearly any message.
 */
export function checkMessage(type: protobuf.Type, bytes: Uint8Array): void {
  checkFields(type, protobuf.Reader.create(bytes), 0)
}

function checkFields(
  type: protobuf.Type,
  reader: protobuf.Reader,
  depth: number,
  group?: number,
): void {
  if (depth > depthMax) throw new Error(`it is nested more than ${depthMax} deep`)
  const missing = new Set(type.fieldsArray.filter((field) => field.required))
  while (reader.pos < reader.len || group !== undefined) {
    const tag = reader.uint32()
    const [number, wireType] = [tag >>> 3, tag & 7]
    if (wireType === wire.groupEnd && number === group) break
    if (number === 0) throw new Error('a field has the number 0')
    const field = type.fieldsById[number]
    if (!field) reader.skipType(wireType, depth, number)
    else if (wireType === wire.sized && field.map) checkEntry(field, inner(reader), depth)
    else if (wireType === wire.sized && field.repeated && isPackable(field)) {
      const packed = inner(reader)
      while (packed.pos < packed.len) packed.skipType(wireTypeOf(field))
    } else if (field.map) throw wrongWireType(field, wireType)
    else checkValue(field, reader, tag, depth)
    missing.delete(field as protobuf.Field)
  }
  for (const { name } of missing) throw new Error(`the required field ${name} is missing`)
}

function checkEntry(map: protobuf.Field, reader: protobuf.Reader, depth: number): void {
  while (reader.pos < reader.len) {
    const tag = reader.uint32()
    if (tag >>> 3 === 1) checkValue(keyOf(map), reader, tag, depth)
    else if (tag >>> 3 === 2) checkValue(map, reader, tag, depth)
    else reader.skipType(tag & 7, depth, tag >>> 3)
  }
}

function checkValue(value: Value, reader: protobuf.Reader, tag: number, depth: number): void {
  const { resolvedType } = value
  if ((tag & 7) !== wireTypeOf(value)) throw wrongWireType(value, tag & 7)
  if (resolvedType instanceof protobuf.Type) {
    if (value.delimited) checkFields(resolvedType, reader, depth + 1, tag >>> 3)
    else checkFields(resolvedType, inner(reader), depth + 1)
  } else if (value.type !== 'string') reader.skipType(tag & 7)
  else if (!isUtf8(reader.bytes())) throw new Error(`the field ${value.name} is not UTF-8`)
}

export function isPackable(value: Value): boolean {
  return wireTypeOf(value) !== wire.sized && wireTypeOf(value) !== wire.groupStart
}

function inner(reader: protobuf.Reader): protobuf.Reader {
  return protobuf.Reader.create(reader.bytes())
}

function wrongWireType({ name, type }: Value, wireType: number): Error {
  return new Error(`the field ${name} has wire type ${wireType}, which does not hold ${type}`)
}
