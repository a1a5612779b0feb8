import { isObject } from '../json-text.js'

const builtIn =
  /^(null|boolean|int|long|float|double|bytes|string|record|error|enum|fixed|array|map)$/

type Fields = Record<string, unknown>

/**
 * One spelling for each schema, as Java's library would print it back: every name is a full name, and
 * `{"type": "string"}` is `"string"`. What is malformed is left for the parser to refuse.
 */
export function normalized(schema: unknown, namespace = ''): unknown {
  if (typeof schema === 'string') return builtIn.test(schema) ? schema : fullName(schema, namespace)
  if (Array.isArray(schema)) return schema.map((each) => normalized(each, namespace))
  if (!isObject(schema) || typeof schema.type !== 'string') return schema
  const { type } = schema
  if (type === 'array') return { ...schema, items: normalized(schema.items, namespace) }
  if (type === 'map') return { ...schema, values: normalized(schema.values, namespace) }
  if (/^(record|error|enum|fixed)$/.test(type)) return normalizedNamed(schema, namespace)
  return builtIn.test(type) && Object.keys(schema).length > 1 ? schema : normalized(type, namespace)
}

function normalizedNamed({ namespace: own, ...schema }: Fields, outer: string): Fields {
  if (typeof schema.name !== 'string') return schema
  const name = fullName(schema.name, typeof own === 'string' ? own : outer)
  const namespace = name.slice(0, name.lastIndexOf('.'))
  const fields = mapList(schema.fields, (field) =>
    isObject(field) ? { ...field, type: normalized(field.type, namespace) } : field,
  )
  const aliases = mapList(schema.aliases, (alias) => fullName(String(alias), namespace))
  return { ...schema, name, ...(fields ? { fields } : {}), ...(aliases ? { aliases } : {}) }
}

/** A name in no namespace starts with a dot, so that it means the same wherever it stands. */
function fullName(name: string, namespace: string): string {
  return name.includes('.') ? name : `${namespace}.${name}`
}

function mapList(list: unknown, change: (item: unknown) => unknown): unknown {
  return Array.isArray(list) ? list.map(change) : list
}

/** Java takes any namespace, and any letter in a name. avsc takes only ASCII identifiers. */
export function escapeName(name: string): string {
  const code = (letter: string): string => `_x${letter.codePointAt(0)}_`
  const cut = name.lastIndexOf('.') + 1
  const namespace = name.slice(0, cut).replace(/[^\w.]|(?<=^|\.)\d/gu, code)
  return namespace + name.slice(cut).replace(/(?!\w)[\p{L}\p{N}]/gu, code)
}

export function unescapeNames(message: string): string {
  return message.replace(/_x(\d{2,6})_/g, (_, code) => String.fromCodePoint(Number(code)))
}
