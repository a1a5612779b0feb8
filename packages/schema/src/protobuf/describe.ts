import protobuf from 'protobufjs'
import {
  camelCase,
  type EnumDescriptor,
  editions,
  type FieldDescriptor,
  type FileDescriptor,
  fieldTypes,
  label,
  type MessageDescriptor,
  type OptionValues,
  type ServiceDescriptor,
} from './descriptor.js'
import { messagesIn, type ProtoFile } from './parse.js'

// protobufjs has a `toDescriptor`, but protoc's libraries refuse its map entries and oneof order.

/** Custom options keep their names in brackets. They tell schemas apart, and are never encoded. */
export function describeFile(file: ProtoFile): FileDescriptor {
  const edition = editions[file.edition]
  const extension = file.declared
    .filter((each) => each instanceof protobuf.Field)
    .map((field) => ({
      ...describeField(field.resolve() as protobuf.Field, []),
      oneofIndex: undefined,
      extendee: field.extensionField?.parent?.fullName,
    }))
  return {
    name: 'default',
    package: file.package,
    ...(edition ? { syntax: 'editions', edition } : { syntax: file.edition }),
    dependency: file.imports,
    messageType: messagesIn(file.declared).map(describeMessage),
    enumType: enumsIn(file.declared),
    service: file.declared.filter((each) => each instanceof protobuf.Service).map(describeService),
    extension: extension.length > 0 ? extension : undefined,
    options: optionsOf(file.options),
  }
}

function describeMessage(type: protobuf.Type): MessageDescriptor {
  const fields = type.fieldsArray.filter((field) => !field.declaringField)
  // The oneofs that stand for `optional` must come last.
  const synthetic = (oneof: protobuf.OneOf): number =>
    oneof.fieldsArray[0]?.options?.proto3_optional ? 1 : 0
  const oneofs = [...type.oneofsArray].sort((a, b) => synthetic(a) - synthetic(b))
  const reserved = type.reserved ?? []
  return {
    name: type.name,
    field: fields.map((field) => describeField(field, oneofs)),
    // A serializer counts only declared messages when it writes the path to a nested one.
    nestedType: [
      ...messagesIn(type.nestedArray).map(describeMessage),
      ...fields.filter((field) => field.map).map(describeEntry),
    ],
    enumType: enumsIn(type.nestedArray),
    oneofDecl: oneofs.map(({ name }) => ({ name })),
    reservedRange: reserved
      .filter((each) => typeof each !== 'string')
      .map(([start = 0, last = start]) => ({ start, end: last + 1 })),
    reservedName: reserved.filter((each) => typeof each === 'string'),
    extensionRange: type.extensions?.map(([start = 0, last = start]) => ({ start, end: last + 1 })),
    options: optionsOf(type.options),
  }
}

function describeField(field: protobuf.Field, oneofs: readonly protobuf.OneOf[]): FieldDescriptor {
  const { default: fallback, proto3_optional, json_name, ...options } = field.options ?? {}
  const required = (field as { rule?: string }).rule === 'required'
  return {
    name: field.name,
    number: field.id,
    label:
      field.repeated || field.map ? label.repeated : required ? label.required : label.optional,
    ...(field.map
      ? {
          type: fieldTypes.indexOf('message'),
          typeName: `${field.parent?.fullName}.${entryOf(field)}`,
        }
      : typeOf(field)),
    oneofIndex: field.partOf ? oneofs.indexOf(field.partOf) : undefined,
    proto3Optional: proto3_optional,
    defaultValue: fallback === undefined ? undefined : String(fallback),
    jsonName: json_name === camelCase(field.name) ? undefined : json_name,
    options: optionsOf(options),
  }
}

function describeEntry(field: protobuf.Field): MessageDescriptor {
  const keyType = fieldTypes.indexOf((field as unknown as protobuf.MapField).keyType)
  return {
    name: entryOf(field),
    field: [
      { name: 'key', number: 1, label: label.optional, type: keyType },
      { name: 'value', number: 2, label: label.optional, ...typeOf(field) },
    ],
    nestedType: [],
    enumType: [],
    oneofDecl: [],
    reservedRange: [],
    reservedName: [],
    options: { mapEntry: true },
  }
}

function entryOf({ name }: protobuf.Field): string {
  return `${camelCase(`_${name}`)}Entry`
}

function typeOf(field: protobuf.Field): Pick<FieldDescriptor, 'type' | 'typeName'> {
  const { resolvedType } = field
  if (!resolvedType) return { type: fieldTypes.indexOf(field.type) }
  const kind =
    resolvedType instanceof protobuf.Enum ? 'enum' : field.delimited ? 'group' : 'message'
  return { type: fieldTypes.indexOf(kind), typeName: resolvedType.fullName }
}

function enumsIn(objects: readonly protobuf.ReflectionObject[]): EnumDescriptor[] {
  return objects
    .filter((each) => each instanceof protobuf.Enum)
    .map(({ name, values, options }) => ({
      name,
      value: Object.entries(values).map(([name, number]) => ({ name, number })),
      options: optionsOf(options),
    }))
}

function describeService({ name, methodsArray }: protobuf.Service): ServiceDescriptor {
  return {
    name,
    method: methodsArray.map((method) => ({
      name: method.name,
      inputType: method.resolvedRequestType?.fullName ?? method.requestType,
      outputType: method.resolvedResponseType?.fullName ?? method.responseType,
      clientStreaming: method.requestStream,
      serverStreaming: method.responseStream,
    })),
  }
}

function optionsOf(options: OptionValues | undefined): OptionValues | undefined {
  const entries = Object.entries(options ?? {})
  if (entries.length === 0) return undefined
  return Object.fromEntries(
    entries.map(([name, value]) => [
      camelCase(name),
      name === 'features' ? optionsOf(value as OptionValues) : value,
    ]),
  )
}
