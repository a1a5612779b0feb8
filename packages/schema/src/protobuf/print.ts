import protobuf from 'protobufjs'
import {
  camelCase,
  descriptorType,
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

/** Writes a descriptor as source text. Custom options, and extensions within messages, are left out. */
export function printFile(file: FileDescriptor): string {
  const syntax = file.syntax || 'proto2'
  const edition = Object.keys(editions).find((year) => editions[year] === file.edition)
  return [
    syntax === 'editions' ? `edition = "${edition}";` : `syntax = "${syntax}";`,
    ...(file.package ? [`package ${file.package};`] : []),
    ...file.dependency.map((name) => `import ${JSON.stringify(name)};`),
    ...optionLines(file.options, 'FileOptions'),
    ...file.messageType.flatMap((message) => ['', ...printMessage(message, syntax)]),
    ...file.enumType.flatMap((each) => ['', ...printEnum(each)]),
    ...(file.extension ?? []).flatMap((field) =>
      block(`extend ${field.extendee}`, [
        `${labelOf(field, syntax)}${typeOf(field)} ${field.name} = ${field.number};`,
      ]),
    ),
    ...file.service.flatMap((each) => ['', ...printService(each)]),
    '',
  ].join('\n')
}

function printMessage(message: MessageDescriptor, syntax: string): string[] {
  const entries = message.nestedType.filter((nested) => nested.options?.mapEntry)
  const oneofOf = (field: FieldDescriptor): number | undefined =>
    field.proto3Optional ? undefined : field.oneofIndex

  const printField = (field: FieldDescriptor): string => {
    const repeated = field.label === label.repeated
    const entry = entries.find(({ name }) => repeated && `.${field.typeName}`.endsWith(`.${name}`))
    const type = entry
      ? `map<${entry.field.map(typeOf).join(', ')}>`
      : labelOf(field, syntax) + typeOf(field)
    const options = [
      ...defaultOf(field),
      ...jsonNameOf(field),
      ...optionsOf(field.options, 'FieldOptions'),
    ]
    return `${type} ${field.name} = ${field.number}${options.length ? ` [${options.join(', ')}]` : ''};`
  }

  const fields = message.field.flatMap((field) => {
    const oneof = oneofOf(field)
    if (oneof === undefined) return printField(field)
    const members = message.field.filter((each) => oneofOf(each) === oneof)
    if (members[0] !== field) return []
    return block(`oneof ${message.oneofDecl[oneof]?.name}`, members.map(printField))
  })

  return block(`message ${message.name}`, [
    ...optionLines(message.options, 'MessageOptions'),
    ...message.reservedRange.map(({ start, end }) => `reserved ${start} to ${end - 1};`),
    ...(message.extensionRange ?? []).map(({ start, end }) => `extensions ${start} to ${end - 1};`),
    ...message.reservedName.map(
      (name) => `reserved ${syntax === 'editions' ? name : `"${name}"`};`,
    ),
    ...fields,
    ...message.nestedType
      .filter((nested) => !entries.includes(nested))
      .flatMap((nested) => printMessage(nested, syntax)),
    ...message.enumType.flatMap(printEnum),
  ])
}

function printEnum({ name, value, options }: EnumDescriptor): string[] {
  return block(`enum ${name}`, [
    ...optionLines(options, 'EnumOptions'),
    ...value.map((each) => `${each.name} = ${each.number ?? 0};`),
  ])
}

function printService({ name, method }: ServiceDescriptor): string[] {
  const side = (type: string, streams = false): string => `(${streams ? 'stream ' : ''}${type})`
  return block(
    `service ${name}`,
    method.map(
      (rpc) =>
        `rpc ${rpc.name}${side(rpc.inputType, rpc.clientStreaming)} returns ${side(rpc.outputType, rpc.serverStreaming)};`,
    ),
  )
}

function block(head: string, lines: readonly string[]): string[] {
  return [`${head} {`, ...lines.map((line) => `  ${line}`), '}']
}

function typeOf({ name, type = 0, typeName }: FieldDescriptor): string {
  if (fieldTypes[type] === 'group')
    throw new Error(`the field ${name} is a group: send source text`)
  return typeName || String(fieldTypes[type])
}

function labelOf(field: FieldDescriptor, syntax: string): string {
  if (field.label === label.repeated) return 'repeated '
  if (field.label === label.required) return 'required '
  const explicit = field.proto3Optional || (syntax === 'proto2' && field.oneofIndex === undefined)
  return explicit ? 'optional ' : ''
}

function defaultOf({ defaultValue, type = 0 }: FieldDescriptor): string[] {
  if (defaultValue === undefined) return []
  const quoted = fieldTypes[type] === 'string' || fieldTypes[type] === 'bytes'
  return [`default = ${quoted ? JSON.stringify(defaultValue) : defaultValue}`]
}

/** Some serializers spell out the usual name on every field. */
function jsonNameOf({ name, jsonName }: FieldDescriptor): string[] {
  return !jsonName || jsonName === camelCase(name)
    ? []
    : [`json_name = ${JSON.stringify(jsonName)}`]
}

function optionLines(options: OptionValues | undefined, typeName: string): string[] {
  return optionsOf(options, typeName).map((option) => `option ${option};`)
}

function optionsOf(options: OptionValues | undefined, typeName: string, prefix = ''): string[] {
  const { fields } = descriptorType(typeName)
  return Object.entries(options ?? {}).flatMap(([key, value]) => {
    const type = fields[key]?.resolve().resolvedType
    const name = prefix + key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)
    if (Array.isArray(value) || key.startsWith('.')) return []
    if (type instanceof protobuf.Type)
      return optionsOf(value as OptionValues, type.fullName, `${name}.`)
    return `${name} = ${type ? type.valuesById[value as number] : JSON.stringify(value)}`
  })
}
