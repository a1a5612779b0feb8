import { compilePattern } from './engine.js'
import { isMultiple } from './multiple-of.js'
import type { Node } from './node.js'

/** JSON's types, with numbers split in two so that no two overlap. */
export type Kind = 'null' | 'boolean' | 'integer' | 'fraction' | 'string' | 'array' | 'object'

const kinds: Kind[] = ['null', 'boolean', 'integer', 'fraction', 'string', 'array', 'object']

/** The kinds of value that pass the `type` of all of `parts`. */
export function kindsOf(parts: readonly Node[]): Kind[] {
  return kinds.filter((kind) =>
    parts.every((part) => {
      if (part.value === false) return false
      const types = [part.get('type') ?? kind].flat()
      return types.includes(kind) || (isNumber(kind) && types.includes('number'))
    }),
  )
}

function isNumber(kind: Kind): boolean {
  return kind === 'integer' || kind === 'fraction'
}

/** Every value that `parts` allow, if they list them. */
export function listedValues(parts: readonly Node[]): unknown[] | undefined {
  const fixed = parts.find((part) => part.get('const') !== undefined)
  const listed = fixed
    ? [fixed.get('const')]
    : (parts.map((part) => part.get('enum')).find(Array.isArray) ?? fewValues(kindsOf(parts)))
  return listed?.filter((value) => parts.every((part) => part.accepts(value)))
}

function fewValues(allowed: Kind[]): unknown[] | undefined {
  const few = allowed.every((kind) => kind === 'null' || kind === 'boolean')
  return few ? [null, true, false] : undefined
}

export function requiredOf(parts: readonly Node[]): string[] {
  return parts.flatMap((part) => (part.get('required') as string[] | undefined) ?? [])
}

/** The schemas that one part applies to the property `name`. */
export function propertySchemas(part: Node, name: string): Node[] {
  const matching = (part.child('patternProperties')?.keys ?? [])
    .filter((pattern) => compilePattern(pattern).test(name))
    .map((pattern) => part.child('patternProperties', pattern))
  const own = present([part.child('properties', name), ...matching])
  return own.length > 0 ? own : present([part.child('additionalProperties')])
}

/** How many of an array's first items have a schema of their own. */
export function tupleLength(part: Node): number {
  return [part.get('prefixItems'), part.get('items')].find(Array.isArray)?.length ?? 0
}

export function itemSchemas(part: Node, index: number): Node[] {
  const [tuple, rest] = Array.isArray(part.get('items'))
    ? ['items', 'additionalItems']
    : ['prefixItems', 'items']
  return present([part.child(tuple, String(index)) ?? part.child(rest)])
}

export function present(nodes: readonly (Node | undefined)[]): Node[] {
  return nodes.filter((node) => node !== undefined)
}

const sizeNames: Partial<Record<Kind, string>> = {
  string: 'Length',
  array: 'Items',
  object: 'Properties',
}

/** The keywords of `reader` that limit a size or a number further than `writer` does. */
export function tighterLimits(reader: Node, writer: readonly Node[], kind: Kind): string[] {
  const tighter: string[] = []
  const some = (keyword: string, test: (limit: number) => boolean): boolean =>
    writer.some(
      (part) => typeof part.get(keyword) === 'number' && test(part.get(keyword) as number),
    )

  const size = sizeNames[kind]
  const [least, most] = ['min', 'max'].map((end) => reader.get(end + size) as number | undefined)
  if (least && !some(`min${size}`, (limit) => limit >= least)) tighter.push(`min${size}`)
  if (most !== undefined && !some(`max${size}`, (limit) => limit <= most))
    tighter.push(`max${size}`)
  if (kind === 'array' && reader.get('uniqueItems')) {
    if (!writer.some((part) => part.get('uniqueItems'))) tighter.push('uniqueItems')
  }
  if (!isNumber(kind)) return tighter

  for (const side of [1, -1] as const) {
    const wanted = boundOf(reader, side)
    const within = ({ value, open }: Bound): boolean =>
      value > wanted.value || (value === wanted.value && (open || !wanted.open))
    if (wanted.value > -Infinity && !writer.some((part) => within(boundOf(part, side)))) {
      tighter.push(side > 0 ? 'minimum' : 'maximum')
    }
  }
  const step = reader.get('multipleOf') as number | undefined
  const implied = step === undefined || (kind === 'integer' && isMultiple(1, step))
  if (!implied && !some('multipleOf', (own) => isMultiple(own, step))) tighter.push('multipleOf')
  return tighter
}

interface Bound {
  readonly value: number
  readonly open: boolean
}

/** The lower bound, or with a `side` of -1 the upper bound negated. Draft 4 marks it open by a flag. */
function boundOf(part: Node, side: 1 | -1): Bound {
  const closed = part.get(side > 0 ? 'minimum' : 'maximum')
  const open = part.get(side > 0 ? 'exclusiveMinimum' : 'exclusiveMaximum')
  const value = typeof closed === 'number' ? side * closed : -Infinity
  if (typeof open === 'number' && side * open >= value) return { value: side * open, open: true }
  return { value, open: open === true }
}

/** Keywords that are not reasoned about: the writer must have each group exactly as the reader does. */
const verbatim: Record<Kind | 'any', string[][]> = {
  any: [['not'], ['if', 'then', 'else'], ['$dynamicRef'], ['$recursiveRef']],
  null: [],
  boolean: [],
  integer: [],
  fraction: [],
  string: [['pattern']],
  array: [['contains', 'minContains', 'maxContains']],
  object: [['propertyNames'], ['dependencies'], ['dependentRequired'], ['dependentSchemas']],
}

/** The keywords of `reader` that `writer` does not repeat, of those that it would have to. */
export function unrepeated(reader: Node, writer: readonly Node[], kind: Kind): string[] {
  const groups = [...verbatim.any, ...verbatim[kind]]
  if (!reader.target()) groups.push(['$ref'])
  const missing = groups
    .filter((group) => reader.get(group[0] as string) !== undefined)
    .filter((group) => !writer.some((part) => group.every((key) => sameAt(reader, part, key))))
  // These depend on everything beside them, and only an unchanged schema gets past this check.
  const open = kind === 'array' ? 'unevaluatedItems' : kind === 'object' && 'unevaluatedProperties'
  if (open && (reader.get(open) ?? true) !== true) missing.push([open])
  return missing.map((group) => group[0] as string)
}

export function sameAt(a: Node, b: Node, key: string): boolean {
  return a.child(key)?.sameAs(b.child(key)) ?? b.get(key) === undefined
}
