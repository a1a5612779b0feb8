import protobuf from 'protobufjs'
import { messagesIn, type ProtoFile } from './parse.js'
import { isPackable, keyOf, type Value } from './wire.js'

/** Scalars within one family read each other's values. An enum counts as an `int32`. */
const families = [/^(u?int\d+|bool)$/, /^sint/, /fixed32/, /fixed64/, /^(string|bytes)$/]

/** The rules of Confluent's registry: messages are matched by name, and their fields by number. */
export function obstaclesBetween(reader: ProtoFile, writer: ProtoFile): string[] {
  const obstacles: string[] = []
  const compared = new Set<protobuf.Type>()

  function compareMessages(read: protobuf.Type, written: protobuf.Type): void {
    if (compared.has(read)) return
    compared.add(read)
    for (const id of new Set([...read.fieldsArray, ...written.fieldsArray].map((it) => it.id))) {
      const [field, source] = [read.fieldsById[id], written.fieldsById[id]]
      const fault =
        presenceFault(field, source, read) ?? (field && source && typeFault(field, source))
      if (fault) obstacles.push(`field ${id} of ${read.fullName.slice(1)}: ${fault}`)
    }
    for (const { name, fieldsArray } of read.oneofsArray) {
      const sources = fieldsArray.flatMap(({ id }) => written.fieldsById[id] ?? [])
      if (new Set(sources.map((source) => source.partOf ?? source)).size > 1) {
        const where = `the oneof ${name} of ${read.fullName.slice(1)}`
        obstacles.push(`${where}: it keeps one of several fields that the writer can set together`)
      }
    }
  }

  function typeFault(field: protobuf.Field, source: protobuf.Field): string | undefined {
    const [read, written] = [entryOf(field) ?? [field], entryOf(source) ?? [source]]
    // A reader of one number keeps only the last of a list, or cannot read it at all.
    const dropsItems = source.repeated && !field.repeated && isPackable(source)
    const fits = read.length === written.length && read.every((it, at) => reads(it, written[at]))
    return fits && !dropsItems ? undefined : `${spell(source)} cannot be read as ${spell(field)}`
  }

  function reads(value: Value | undefined, source: Value | undefined): boolean {
    if (!value || !source || !value.delimited !== !source.delimited) return false
    const [read, written] = [value.resolvedType, source.resolvedType]
    if (!isMessage(read) || !isMessage(written)) return familyOf(value) === familyOf(source)
    if (read.fullName !== written.fullName) return false
    compareMessages(read, written)
    return true
  }

  function compareDeclared(read: protobuf.Type[], written: protobuf.Type[]): void {
    for (const type of written.filter((each) => !isEntry(each))) {
      const match = read.find(({ fullName }) => fullName === type.fullName)
      if (match) {
        compareMessages(match, type)
        compareDeclared(messagesIn(match.nestedArray), messagesIn(type.nestedArray))
      } else obstacles.push(`the reader has no message ${type.fullName.slice(1)}`)
    }
  }

  compareDeclared(messagesIn(reader.declared), messagesIn(writer.declared))
  return obstacles
}

function presenceFault(
  field: protobuf.Field | undefined,
  source: protobuf.Field | undefined,
  read: protobuf.Type,
): string | undefined {
  if (field?.required && !source?.required) return 'the reader requires it, and the writer does not'
  if (field) return undefined
  if (source?.required) return 'the writer requires it, and the reader lacks it'
  const oneof = source?.options?.proto3_optional ? undefined : source?.partOf
  if (!oneof) return undefined
  const kept = read.oneofs?.[oneof.name] || oneof.fieldsArray.some(({ id }) => read.fieldsById[id])
  return kept ? `the reader lacks this choice of the oneof ${oneof.name}` : undefined
}

/** The key and value of a map, which may also be written as a list of its entry message. */
function entryOf(field: protobuf.Field): (Value | undefined)[] | undefined {
  if (field.map) return [keyOf(field), field]
  const type = field.resolvedType
  return isMessage(type) && isEntry(type) ? [type.fieldsById[1], type.fieldsById[2]] : undefined
}

function isEntry({ name, options, fieldsArray }: protobuf.Type): boolean {
  const fields = fieldsArray.map((field) => `${field.id} ${field.name}`).join()
  return fields === '1 key,2 value' && (options?.map_entry === true || name.endsWith('Entry'))
}

function familyOf({ type, resolvedType }: Value): RegExp | string {
  if (isMessage(resolvedType)) return 'message'
  return families.find((family) => family.test(resolvedType ? 'int32' : type)) ?? type
}

function isMessage(type: unknown): type is protobuf.Type {
  return type instanceof protobuf.Type
}

function spell(field: protobuf.Field): string {
  if (field.map) return `map<${keyOf(field).type}, ${field.type}>`
  return field.repeated ? `repeated ${field.type}` : field.type
}
