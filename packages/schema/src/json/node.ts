import { isObject } from '../json-text.js'
import type { Document } from './document.js'
import type { Validator } from './engine.js'

/** A place in a schema document. */
export class Node {
  readonly value: unknown
  readonly #document: Document
  readonly #fileKey: string
  readonly #pointer: string

  static rootOf(document: Document): Node {
    return new Node(document.root, document, document.rootKey, '')
  }

  constructor(value: unknown, document: Document, fileKey: string, pointer: string) {
    this.value = value
    this.#document = document
    this.#fileKey = fileKey
    this.#pointer = pointer
  }

  /** Unique within its document. */
  get id(): string {
    return `${this.#fileKey}#${this.#pointer}`
  }

  get keys(): string[] {
    return typeof this.value === 'object' && this.value !== null ? Object.keys(this.value) : []
  }

  get(key: string): unknown {
    const { value } = this
    const has = typeof value === 'object' && value !== null && Object.hasOwn(value, key)
    return has ? (value as Record<string, unknown>)[key] : undefined
  }

  child(...path: string[]): Node | undefined {
    const [key, ...rest] = path
    if (key === undefined) return this
    const value = this.get(key)
    if (value === undefined) return undefined
    const segment = encodeURIComponent(key.replaceAll('~', '~0').replaceAll('/', '~1'))
    return new Node(value, this.#document, this.#fileKey, `${this.#pointer}/${segment}`).child(
      ...rest,
    )
  }

  children(key: string): Node[] {
    const parent = this.child(key)
    return parent?.keys.map((each) => parent.child(each) as Node) ?? []
  }

  /** Where its `$ref` leads, if that is a JSON pointer into a known file. */
  target(): Node | undefined {
    const ref = this.get('$ref')
    if (typeof ref !== 'string') return undefined
    const [name, fragment = ''] = ref.split('#')
    const file = this.#document.file(name || this.#fileKey)
    if (!file || !/^(\/|$)/.test(fragment)) return undefined
    const path = decodeURIComponent(fragment)
      .split('/')
      .slice(1)
      .map((segment) => segment.replaceAll('~1', '/').replaceAll('~0', '~'))
    return new Node(file.schema, this.#document, file.key, '').child(...path)
  }

  /** Itself and all that `$ref` and `allOf` join to it. A value must match every one. */
  parts(seen = new Set<string>()): Node[] {
    if (seen.has(this.id)) return []
    seen.add(this.id)
    const joined = [this.target() ?? [], this.children('allOf')].flat()
    return [this, ...joined.flatMap((each) => each.parts(seen))]
  }

  validator(): Validator {
    return this.#document.validator(this.#fileKey, this.#pointer)
  }

  accepts(value: unknown): boolean {
    return this.validator()(value) === undefined
  }

  /** Whether both are written alike, and so are the schemas that their references lead to. */
  sameAs(other: Node | undefined, seen = new Set<string>()): boolean {
    if (!other) return false
    if (typeof this.value !== 'object' || this.value === null) return this.value === other.value
    const pair = `${this.id} ${other.id}`
    if (seen.has(pair)) return true
    seen.add(pair)
    return (
      typeof other.value === 'object' &&
      other.value !== null &&
      isObject(this.value) === isObject(other.value) &&
      this.keys.length === other.keys.length &&
      this.keys.every((key) => this.child(key)?.sameAs(other.child(key), seen)) &&
      this.#sameTarget(other, seen)
    )
  }

  #sameTarget(other: Node, seen: Set<string>): boolean {
    if (!['$ref', '$dynamicRef', '$recursiveRef'].some((key) => typeof this.get(key) === 'string'))
      return true
    // A reference that is not followed here could lead anywhere in its document.
    const target = this.target()
    if (target) return target.sameAs(other.target(), seen)
    return this.#document.content === other.#document.content
  }
}
