import { createRequire } from 'node:module'
import protobuf from 'protobufjs'
import { isSerialized, type SchemaSource } from '../source.js'
import { decodeDescriptor, type OptionValues } from './descriptor.js'
import { printFile } from './print.js'

export interface ProtoFile {
  readonly package: string | undefined
  /** `proto2`, `proto3` or a year. */
  readonly edition: string
  readonly imports: string[]
  readonly options: OptionValues
  /** What the file itself declares at its top level, in order. */
  readonly declared: readonly protobuf.ReflectionObject[]
}

/** Files that serializers import without registering them. */
const builtIn = /^(google\/(protobuf|type)|confluent)\//
const bundled = /^google\/protobuf\/(descriptor|api|type|source_context)\.proto$/
const importsOfBundled: Readonly<Record<string, string[]>> = {
  'google/protobuf/api.proto': ['type'],
  'google/protobuf/type.proto': ['any', 'source_context'],
  'confluent/meta.proto': ['descriptor'],
}

export function sourceText(text: string): string {
  return isSerialized(text) ? printFile(decodeDescriptor(text)) : text
}

export function messagesIn(objects: readonly protobuf.ReflectionObject[]): protobuf.Type[] {
  return objects.filter((each) => each instanceof protobuf.Type)
}

export function parseProto({ text, imports }: SchemaSource): ProtoFile {
  const root = new protobuf.Root()
  const parse = (each: string): protobuf.IParserResult =>
    protobuf.parse(sourceText(each).replace(/\r\n?/g, '\n'), root, { keepCase: true })
  const source = sourceText(text)
  const main = parse(source)
  const namespace = main.package ? root.define(main.package) : root
  const declared = [...namespace.nestedArray]
  const options = { ...namespace.options }

  const wanted = new Set([main.imports ?? [], main.weakImports ?? []].flat())
  for (const name of wanted) {
    const given = imports.find((each) => each.name === name)
    if (given) for (const next of parse(given.text).imports ?? []) wanted.add(next)
    else if (builtIn.test(name)) {
      addBuiltIn(root, name)
      for (const next of importsOfBundled[name] ?? []) wanted.add(`google/protobuf/${next}.proto`)
    } else throw new Error(`it imports "${name}", which is not among its references`)
  }
  if ([...wanted].some((name) => builtIn.test(name))) addOpaqueTypes(root, root)
  root.resolveAll()

  const stated = /\b(?:syntax|edition)\s*=\s*["'](\w+)/.exec(source)?.[1]
  const edition = (declared[0] as { _edition?: string } | undefined)?._edition ?? stated ?? 'proto2'
  return { package: main.package, edition, imports: main.imports ?? [], options, declared }
}

function addBuiltIn(root: protobuf.Root, name: string): void {
  const json: protobuf.INamespace | null = bundled.test(name)
    ? createRequire(import.meta.url)(`protobufjs/${name.replace(/proto$/, 'json')}`)
    : protobuf.common.get(name)
  const google = json?.nested?.google as protobuf.INamespace | undefined
  const types = (google?.nested?.protobuf as protobuf.INamespace | undefined)?.nested ?? {}
  const namespace = root.define('google.protobuf')
  namespace.addJSON(
    Object.fromEntries(Object.entries(types).filter(([key]) => !namespace.get(key))),
  )
}

/** Google's and Confluent's common types are not bundled, so their contents go unchecked. */
function addOpaqueTypes(root: protobuf.Root, namespace: protobuf.NamespaceBase): void {
  for (const { type } of namespace instanceof protobuf.Type ? namespace.fieldsArray : []) {
    const [, path, name] = /^\.?((?:google|confluent)\.type)\.(\w+)$/.exec(type) ?? []
    if (!path || !name || root.define(path).get(name)) continue
    const isEnum = ['CalendarPeriod', 'DayOfWeek', 'Month'].includes(name)
    root
      .define(path)
      .add(isEnum ? new protobuf.Enum(name, { UNKNOWN: 0 }) : new protobuf.Type(name))
  }
  for (const nested of [...namespace.nestedArray]) {
    if (nested instanceof protobuf.Namespace) addOpaqueTypes(root, nested)
  }
}
