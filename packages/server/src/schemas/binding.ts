import type { Grant } from '@picomq/auth'
import { PicoError } from '@picomq/common'
import { bindingOf, parseSchemaName, SchemaRights, subjectPrefix } from './names.js'

type Binding = { readonly schema?: string | null }

/**
 * Settings with the absolute name of their schema. Binding one needs `head` on it, since the
 * refusals of writes tell what it says.
 */
export function withAbsoluteSchema<Settings extends Binding>(
  grant: Grant,
  settings: Settings,
): Settings {
  const { schema } = settings
  if (schema === null || schema === undefined) return settings
  const rights = new SchemaRights(grant)
  const { prefix, name } = bindingOf(schema)
  if (prefix && !name) throw new PicoError('bad_request', `"${prefix}" needs a name after it`)
  const bare = prefix === subjectPrefix ? name : parseSchemaName(name).name
  // The extension is kept, so that the name comes back as it was given.
  const absolute = rights.require('head', bare) + name.slice(bare.length)
  if (prefix !== subjectPrefix) parseSchemaName(absolute)
  return { ...settings, schema: prefix + absolute }
}

/** The name of a topic's schema as the caller knows it: `null` if it is outside the caller's prefix. */
export function relativeSchema(grant: Grant, schema: string | null): string | null {
  if (schema === null) return null
  const { prefix, name } = bindingOf(schema)
  if (!`/${name}`.startsWith(grant.absolute('topic', '/'))) return null
  return prefix + new SchemaRights(grant).relative(name)
}
