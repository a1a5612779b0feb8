import { isObject } from '../json-text.js'

const annotations = new Set(
  'title description $comment default examples deprecated readOnly writeOnly'.split(' '),
)
/** Keywords that hold data, and no schemas. */
const literals = new Set(['enum', 'const', 'required', 'dependentRequired', ...annotations])
/** Keywords that hold schemas by name. */
const tables = /^(properties|patternProperties|definitions|\$defs|dependencies|dependentSchemas)$/

export interface Reading {
  /** Up to draft 7, the keywords beside a `$ref` mean nothing. */
  readonly refStandsAlone: boolean
  /** Every segment of the JSON pointers in references. A key of such a name has to stay. */
  readonly pointedAt: ReadonlySet<string>
}

export function segmentsOfRefs(texts: readonly string[]): Set<string> {
  const pointers = texts.flatMap((text) => [...text.matchAll(/Ref"\s*:\s*"([^"]*)"/gi)])
  return new Set(pointers.flatMap(([, pointer = '']) => pointer.split('/')))
}

/** A copy of a schema with only what decides whether a value matches it. */
export function essentialsOf(schema: unknown, reading: Reading): unknown {
  if (Array.isArray(schema)) return schema.map((each) => essentialsOf(each, reading))
  if (!isObject(schema)) return schema
  const alone = reading.refStandsAlone && typeof schema.$ref === 'string'
  const matters = (key: string): boolean =>
    reading.pointedAt.has(key) ||
    (alone ? /^(\$ref|definitions|\$defs)$/.test(key) : !annotations.has(key))
  const copy = Object.entries(withNull(schema))
    .filter(([key]) => matters(key))
    .map(([key, value]) => {
      if (literals.has(key)) return [key, value]
      if (!tables.test(key) || !isObject(value)) return [key, essentialsOf(value, reading)]
      const named = Object.entries(value).map(([name, it]) => [name, essentialsOf(it, reading)])
      return [key, Object.fromEntries(named)]
    })
  return Object.fromEntries(copy)
}

/** OpenAPI's `nullable` adds a type. */
function withNull(schema: Record<string, unknown>): Record<string, unknown> {
  if (typeof schema.nullable !== 'boolean') return schema
  const { nullable, ...rest } = schema
  if (!nullable || rest.type === undefined) return rest
  return { ...rest, type: [...new Set([rest.type, 'null'].flat())] }
}
