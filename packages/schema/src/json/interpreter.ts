import { compileSchema, isSchemaNode, type JsonSchema } from 'json-schema-library'
import { remotes } from 'json-schema-library/remotes'
import { isObject } from '../json-text.js'
import { compilePattern, type Draft, type Engine } from './engine.js'

/** What Ajv gets wrong: the keywords whose meaning depends on how a place was reached, and others. */
const beyondAjv =
  /"(\$dynamicRef|\$recursiveRef|unevaluatedItems|__proto__)":|"enum":\[\]|"\$ref":"https?:\/\/json-schema\.org\//

/** An `$id` within a file changes what the references below it mean, which Ajv can get wrong too. */
export function needsInterpreter(schema: unknown, draft: Draft): boolean {
  const id = draft === 'draft-04' ? 'id' : '$id'
  const text = JSON.stringify(isObject(schema) ? { ...schema, [id]: undefined } : schema)
  // Ajv knows which properties are evaluated only while that does not depend on the value.
  if (
    text.includes('"unevaluatedProperties":') &&
    /"(if|anyOf|oneOf|dependentSchemas)":/.test(text)
  )
    return true
  return beyondAjv.test(text) || (text.includes(`"${id}":"`) && /"\$ref":"(?!#\/)/.test(text))
}

/** Walks a schema for each value. It follows the drafts more closely than Ajv, and is slower. */
export function interpreter(
  draft: Draft,
  files: ReadonlyMap<string, unknown>,
  rootKey: string,
): Engine {
  const root = compileSchema(adapted(files.get(rootKey)), {
    draft: draft.replace(/^(?=\d)/, 'draft-'),
    formatAssertion: false,
    throwOnInvalidRef: true,
  })
  const text = JSON.stringify([...files.values()])
  for (const meta of text.includes('json-schema.org/') ? remotes : []) {
    root.addRemoteSchema(meta.$id ?? meta.id, adapted(meta))
  }
  for (const [key, schema] of files) if (key !== rootKey) root.addRemoteSchema(key, adapted(schema))

  // It follows a reference only when a value gets there, which is too late to refuse the schema.
  for (const node of root.toSchemaNodes()) {
    if (typeof node.schema.$ref !== 'string' || isSchemaNode(node.resolveRef())) continue
    throw new Error(`can't resolve reference ${node.schema.$ref}`)
  }

  return (fileKey, pointer) => {
    const file = fileKey === rootKey ? '' : fileKey
    const node = file || pointer ? root.getNodeRef(`${file}#${pointer}`) : root
    if (!isSchemaNode(node)) throw new Error(`there is no schema at "#${pointer}"`)
    return (value) => node.validate(value).errors[0]?.message
  }
}

/** A copy, since the library writes to a schema. It takes a pattern's flags from beside it. */
function adapted(schema: unknown): JsonSchema {
  return JSON.parse(JSON.stringify(schema), (_key, value) => {
    if (!isObject(value)) return value
    const keys = isObject(value.patternProperties) ? Object.keys(value.patternProperties) : []
    const patterns = typeof value.pattern === 'string' ? [...keys, value.pattern] : keys
    return patterns.every((it) => compilePattern(it).unicode) ? value : { ...value, regexFlags: '' }
  })
}
