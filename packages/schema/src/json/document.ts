import { isObject, parseJson, sortedJson } from '../json-text.js'
import type { SchemaSource } from '../source.js'
import {
  checkAgainstDraft,
  compiler,
  type Draft,
  draftNames,
  type Engine,
  type Validator,
} from './engine.js'
import { essentialsOf, segmentsOfRefs } from './essentials.js'
import { interpreter, needsInterpreter } from './interpreter.js'

/** A compiled JSON Schema with those that it refers to, each cut down to its essentials. */
export class Document {
  readonly root: unknown
  readonly rootKey = 'pico-root-schema'
  /** All of its text. */
  readonly content: string
  /** By every name that a `$ref` may use. */
  readonly #files = new Map<string, { key: string; schema: unknown }>()
  readonly #validators = new Map<string, Validator>()
  readonly #engine: Engine

  constructor({ text, imports }: SchemaSource) {
    const given = parseJson(text)
    const draft = draftOf(given, text)
    const pointedAt = segmentsOfRefs([text, ...imports.map((each) => each.text)])
    const schemas = new Map<string, unknown>()
    const add = (name: string, key: string, written: unknown): void => {
      if (typeof written !== 'boolean' && !isObject(written)) {
        throw new Error('a JSON Schema must be an object or a boolean')
      }
      if (this.#files.has(key)) return
      // The draft is already chosen, however its address was spelled.
      checkAgainstDraft(draft, isObject(written) ? { ...written, $schema: undefined } : written)
      const schema = essentialsOf(written, { refStandsAlone: draft.startsWith('draft'), pointedAt })
      if (isObject(schema) && isObject(written)) {
        delete schema.$schema
        // A file keeps its address, even beside a `$ref`.
        for (const id of ['$id', 'id']) if (id in written) schema[id] = written[id]
      }
      schemas.set(key, schema)
      for (const alias of [name, key, idOf(written) ?? key]) this.#files.set(alias, { key, schema })
    }
    const base = idOf(given)
    for (const { name, text } of imports) {
      // A `$ref` is relative to the `$id` around it.
      add(name, URL.canParse(name, base) ? new URL(name, base).href : name, parseJson(text))
    }
    add(this.rootKey, this.rootKey, given)

    this.root = schemas.get(this.rootKey)
    this.content = sortedJson([...schemas])
    this.#engine = engineFor(draft, schemas, this.rootKey)
  }

  /** The file that the part of a `$ref` before its `#` names. */
  file(name: string): { key: string; schema: unknown } | undefined {
    return this.#files.get(name)
  }

  validator(fileKey: string, pointer: string): Validator {
    const place = `${fileKey}#${pointer}`
    const validator = this.#validators.get(place) ?? this.#engine(fileKey, pointer)
    this.#validators.set(place, validator)
    return validator
  }
}

function engineFor(draft: Draft, schemas: Map<string, unknown>, rootKey: string): Engine {
  if (![...schemas.values()].some((schema) => needsInterpreter(schema, draft))) {
    try {
      const engine = compiler(draft, schemas)
      engine(rootKey, '')
      return engine
    } catch (error) {
      // Ajv's code nests once for each property, and thousands of them overflow the stack.
      if (!(error instanceof RangeError)) throw error
    }
  }
  return interpreter(draft, schemas, rootKey)
}

function idOf(schema: unknown): string | undefined {
  const id = isObject(schema) ? (schema.$id ?? schema.id) : undefined
  return typeof id === 'string' ? id.replace(/#$/, '') : undefined
}

function draftOf(schema: unknown, text: string): Draft {
  const declared = isObject(schema) ? schema.$schema : undefined
  // Draft 7 would pass over these keywords in silence.
  const newer =
    /"(prefixItems|unevaluated(Properties|Items)|dependent(Required|Schemas)|(min|max)Contains|\$dynamicRef)"\s*:/
  const address = String(declared ?? (newer.test(text) ? '2020-12' : 'draft-07'))
  const draft = draftNames.find((name) => address.includes(name))
  if (draft || address.includes('json-schema.org/schema')) return draft ?? 'draft-07'
  throw new Error(`"$schema" is "${address}": use draft 4, 6, 7, 2019-09 or 2020-12`)
}
