import {
  isJsonObject,
  type Json,
  type JsonObject,
  parseJson,
  payloadText,
  RejectedError,
  stringifyJson,
  z,
} from '@picomq/connector-sdk'
import { type Transform, transformSettings, transformType } from './transform.js'

function unredactable(what: string): never {
  throw new RejectedError(`cannot remove fields from ${what}`)
}

/**
 * A transform that removes data, and so may let nothing pass that it cannot see into. Text and
 * bytes that hold JSON are changed, and stay text and bytes.
 */
export function redacting(change: (value: JsonObject | Json[]) => Json): Transform {
  function changed(value: Json): Json {
    if (typeof value === 'string') unredactable('a payload that is a string')
    return isJsonObject(value) || Array.isArray(value) ? change(value) : value
  }
  return {
    redacts: true,
    schemaAfter: (schema) => schema,
    apply(payload, schema) {
      const isBytes = payload instanceof Uint8Array
      if (!isBytes && (schema !== 'text' || typeof payload !== 'string')) return changed(payload)
      if (!['json', 'text', 'raw'].includes(schema)) unredactable(`${schema} bytes; convert first`)
      let value: Json
      try {
        value = parseJson(payloadText(payload, schema))
      } catch {
        unredactable('a payload that is not JSON')
      }
      const text = stringifyJson(changed(value))
      return isBytes ? Buffer.from(text) : text
    },
  }
}

/** What is left of each path that goes through `step`. A name may hold dots itself. */
function below(paths: readonly string[], step: string): string[] {
  return paths.flatMap((path) => (path.startsWith(`${step}.`) ? path.slice(step.length + 1) : []))
}

/** A path goes through every item of an array, or through the one that a number picks. */
function without(value: Json | undefined, paths: readonly string[]): Json | undefined {
  if (paths.length === 0) return value
  if (typeof value === 'string' && /^\s*[[{]/.test(value)) unredactable('JSON inside a string')
  if (Array.isArray(value)) {
    return value.flatMap((item, at) =>
      paths.includes(`${at}`) ? [] : [without(item, [...paths, ...below(paths, `${at}`)]) ?? null],
    )
  }
  if (!isJsonObject(value)) return value
  const kept = Object.entries(value).filter(([name]) => !paths.includes(name))
  return Object.fromEntries(kept.map(([name, item]) => [name, without(item, below(paths, name))]))
}

export const deleteFields = transformType({
  settings: transformSettings({ fields: z.array(z.string()) }),
  build: ({ fields }) => redacting((value) => without(value, fields) ?? null),
})
