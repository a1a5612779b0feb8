import type protobuf from 'protobufjs'
import descriptors from 'protobufjs/ext/descriptor.js'

// The parts of `google.protobuf.FileDescriptorProto` that say what a message looks like.

export type OptionValues = Readonly<Record<string, unknown>>

export interface FieldDescriptor {
  name: string
  number: number
  label: number
  type?: number
  typeName?: string
  /** The message that an extension adds to. */
  extendee?: string
  oneofIndex?: number
  proto3Optional?: boolean
  defaultValue?: string
  jsonName?: string
  options?: OptionValues
}

export interface EnumDescriptor {
  name: string
  value: { name: string; number: number }[]
  options?: OptionValues
}

export interface MessageDescriptor {
  name: string
  field: FieldDescriptor[]
  nestedType: MessageDescriptor[]
  enumType: EnumDescriptor[]
  oneofDecl: { name: string }[]
  /** Each `end` is exclusive. */
  reservedRange: { start: number; end: number }[]
  reservedName: string[]
  extensionRange?: { start: number; end: number }[]
  options?: OptionValues
}

export interface ServiceDescriptor {
  name: string
  method: {
    name: string
    inputType: string
    outputType: string
    clientStreaming?: boolean
    serverStreaming?: boolean
  }[]
}

export interface FileDescriptor {
  name?: string
  package?: string
  syntax?: string
  edition?: number
  dependency: string[]
  messageType: MessageDescriptor[]
  enumType: EnumDescriptor[]
  service: ServiceDescriptor[]
  extension?: FieldDescriptor[]
  options?: OptionValues
}

export const label = { optional: 1, required: 2, repeated: 3 } as const

/** By the number that a descriptor gives each. */
export const fieldTypes =
  '- double float int64 uint64 int32 fixed64 fixed32 bool string group message bytes uint32 enum sfixed32 sfixed64 sint32 sint64'.split(
    ' ',
  )

export const editions: Readonly<Record<string, number>> = { 2023: 1000, 2024: 1001 }

/** As protoc makes a field's name in JSON, and protobufjs an option's in a descriptor. */
export function camelCase(name: string): string {
  return name.replace(/_+(.?)/g, (_, letter: string) => letter.toUpperCase())
}

export function descriptorType(name: string): protobuf.Type {
  return (descriptors as unknown as protobuf.Namespace).lookupType(name)
}

export function decodeDescriptor(base64: string): FileDescriptor {
  const type = descriptorType('FileDescriptorProto')
  const message = type.decode(Buffer.from(base64, 'base64'))
  return type.toObject(message, { arrays: true }) as FileDescriptor
}

export function encodeDescriptor(file: FileDescriptor): string {
  const type = descriptorType('FileDescriptorProto')
  return Buffer.from(type.encode(type.fromObject(file)).finish()).toString('base64')
}
