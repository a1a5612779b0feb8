import {
  itemSchemas,
  type Kind,
  kindsOf,
  listedValues,
  present,
  propertySchemas,
  requiredOf,
  sameAt,
  tighterLimits,
  tupleLength,
  unrepeated,
} from './keywords.js'
import type { Node } from './node.js'

/** What a writer allows: values that match all of `parts`. */
interface Writer {
  readonly parts: readonly Node[]
  /** The `anyOf` and `oneOf` lists of which a branch is already among the parts. */
  readonly chosen: ReadonlySet<string>
  readonly path: string
}

/**
 * Looks for values that a writer's schema allows and a reader's refuses. It may report an obstacle
 * where there is none, but finds none only if there is none.
 */
export class Comparison {
  /**
   * Pairs that have no obstacle, or are being compared further up, in the order in which they were
   * met. A recursive schema that meets one again has nothing new.
   */
  readonly #assumed = new Set<string>()
  readonly #refuted = new Map<string, string[]>()

  obstacles(reader: Node, writer: readonly Node[], path: string): string[] {
    const pair = [reader.id, ...new Set(writer.map(({ id }) => id))].join(' ')
    if (this.#assumed.has(pair)) return []
    const known = this.#refuted.get(pair)
    if (known) return known
    const before = this.#assumed.size
    this.#assumed.add(pair)
    const seen = new Set<string>()
    const parts = writer.flatMap((node) => node.parts(seen))
    const found = [...new Set(this.#branches(reader, { parts, chosen: new Set(), path }))]
    if (found.length === 0) return found
    // Whatever was found compatible meanwhile may have rested on this pair.
    for (const each of [...this.#assumed].slice(before)) this.#assumed.delete(each)
    this.#refuted.set(pair, found)
    return found
  }

  #branches(reader: Node, writer: Writer): string[] {
    const { parts, path } = writer
    if (parts.some((part) => reader.sameAs(part))) return []
    const values = listedValues(parts)
    if (values) {
      return values
        .filter((value) => !reader.accepts(value))
        .map((value) => `${path}: the reader refuses ${JSON.stringify(value)}`)
    }
    const choice = present(
      parts.flatMap((part) => [part.child('anyOf'), part.child('oneOf')]),
    ).find(({ id }) => !writer.chosen.has(id))
    if (!choice) return kindsOf(parts).flatMap((kind) => this.#ofKind(reader, writer, kind))
    const chosen = new Set(writer.chosen).add(choice.id)
    return choice.keys.flatMap((index) => {
      const branch = (choice.child(index) as Node).parts()
      return this.#branches(reader, { parts: [...parts, ...branch], chosen, path })
    })
  }

  #ofKind(reader: Node, writer: Writer, kind: Kind): string[] {
    const { parts, path } = writer
    if (kind === 'null' || kind === 'boolean') {
      const refused = (kind === 'null' ? [null] : [true, false]).some(
        (value) => parts.every((part) => part.accepts(value)) && !reader.accepts(value),
      )
      return refused ? [`${path}: the reader refuses the type ${kind}`] : []
    }
    return reader.parts().flatMap((part) => {
      if (parts.some((each) => part.sameAs(each))) return []
      if (part.value === false) return [`${path}: the reader does not allow it`]
      if (!kindsOf([part]).includes(kind)) {
        return [`${path}: the reader refuses the type ${kind === 'fraction' ? 'number' : kind}`]
      }
      const narrower = [
        ...['enum', 'const'].filter((keyword) => part.get(keyword) !== undefined),
        ...tighterLimits(part, parts, kind),
        ...unrepeated(part, parts, kind),
      ]
      return [
        ...narrower.map((keyword) => `${path}: the reader's "${keyword}" is new or narrower`),
        ...this.#choices(part, writer, kind),
        ...(kind === 'object' ? this.#properties(part, writer) : []),
        ...(kind === 'array' ? this.#items(part, writer) : []),
      ]
    })
  }

  #choices(reader: Node, writer: Writer, kind: Kind): string[] {
    return ['anyOf', 'oneOf'].flatMap((keyword) => {
      const branches = reader.children(keyword)
      if (branches.length === 0 || writer.parts.some((part) => sameAt(reader, part, keyword))) {
        return []
      }
      const possible = branches.filter((branch) => !disjoint(branch.parts(), writer.parts, kind))
      if (keyword === 'oneOf' && possible.length > 1) {
        return [`${writer.path}: a value may match several branches of the reader's "oneOf"`]
      }
      const found = possible.map((branch) => this.#ofKind(branch, writer, kind))
      if (found.some((obstacles) => obstacles.length === 0)) return []
      return found[0] ?? [`${writer.path}: no branch of the reader's "${keyword}" fits`]
    })
  }

  #properties(reader: Node, { parts, path }: Writer): string[] {
    const always = requiredOf(parts)
    const found = requiredOf([reader])
      .filter((name) => !always.includes(name))
      .map((name) => `${path}.${name}: the reader requires it, and the writer does not`)

    const names = new Set([reader, ...parts].flatMap((it) => it.child('properties')?.keys ?? []))
    for (const name of names) {
      const written = parts.flatMap((part) => propertySchemas(part, name))
      const obstacles = propertySchemas(reader, name).flatMap((schema) =>
        this.obstacles(schema, written, `${path}.${name}`),
      )
      const hint = `${path}.${name}: the writer allows any value here, since it does not set "additionalProperties": false`
      found.push(...(obstacles.length > 0 && written.length === 0 ? [hint] : obstacles))
    }

    // Any other name falls under one of a part's patterns, or else its `additionalProperties`.
    const own = reader.child('patternProperties')?.keys ?? []
    const covers = (schema: Node, applying: (part: Node) => (Node | undefined)[]): void => {
      const attempts = (parts.length > 0 ? parts.map(applying) : [[undefined]]).map((schemas) =>
        schemas.flatMap((each) => this.obstacles(schema, present([each]), `${path}.*`)),
      )
      if (attempts.every((obstacles) => obstacles.length > 0)) found.push(...(attempts[0] ?? []))
    }
    const others = (part: Node, skipped: readonly string[]): (Node | undefined)[] => [
      part.child('additionalProperties'),
      ...(part.child('patternProperties')?.keys ?? [])
        .filter((pattern) => !skipped.includes(pattern))
        .map((pattern) => part.child('patternProperties', pattern)),
    ]
    for (const pattern of own) {
      covers(reader.child('patternProperties', pattern) as Node, (part) => {
        const same = part.child('patternProperties', pattern)
        return same ? [same] : others(part, [])
      })
    }
    const rest = reader.child('additionalProperties')
    if (rest) covers(rest, (part) => others(part, own))
    return found
  }

  #items(reader: Node, { parts, path }: Writer): string[] {
    const fixed = Math.max(...[reader, ...parts].map(tupleLength))
    const most = Math.min(...parts.map((part) => (part.get('maxItems') as number) ?? Infinity))
    return Array.from({ length: Math.min(fixed + 1, most) }, (_, index) => {
      const written = parts.flatMap((part) => itemSchemas(part, index))
      return itemSchemas(reader, index).flatMap((schema) =>
        this.obstacles(schema, written, `${path}[${index < fixed ? index : ''}]`),
      )
    }).flat()
  }
}

/** Whether no value of this kind matches both: by type, or by a required property that tags it. */
function disjoint(reader: readonly Node[], writer: readonly Node[], kind: Kind): boolean {
  if (!kindsOf(reader).includes(kind)) return true
  if (kind !== 'object') return false
  return requiredOf(writer).some((name) => {
    const [read, written] = [reader, writer].map((parts) =>
      parts.flatMap((part) => propertySchemas(part, name)).flatMap((schema) => schema.parts()),
    ) as [Node[], Node[]]
    return (
      kindsOf([...read, ...written]).length === 0 ||
      listedValues([...written, ...read])?.length === 0
    )
  })
}
