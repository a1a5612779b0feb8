import { FatalError, type Json, stringifyJson } from '@picomq/connector-sdk'
import type { Entry } from '../definitions/entry.js'
import { definitionSchemas } from './definition-schema.js'
import { type Environment, prefixes } from './environment.js'
import { settingsSchema } from './settings-schema.js'
import { type Shape, shapeOf } from './shape.js'

/** Kubernetes sets these in every pod beside a service that is named `pico-connectors…`. */
const serviceLink = /(^|_)(service_(host|port(_\w+)?)|port(_\d+_(tcp|udp)(_\w+)?)?)$/
const fixedFields = ['type', 'key', 'version']

function namesIn({ properties }: Shape, start = ''): string[] {
  return Object.entries(properties ?? {}).flatMap(([name, inner]) => [
    start + name,
    ...namesIn(inner, `${start}${name}__`),
  ])
}

/** The fields of a definition that a variable can set. */
export function overridableFields(type: Entry['type']): string[] {
  return Object.keys(definitionSchemas[type].shape).filter((name) => !fixedFields.includes(name))
}

function overrides({ type, key }: Entry, name: string): boolean {
  const start = `${type}_${key.toLowerCase().replaceAll('-', '_')}_`
  const field = name.slice(start.length)
  return (
    name.startsWith(start) &&
    (field.startsWith('plugin_config_') || overridableFields(type).includes(field))
  )
}

/**
 * Refuses each variable with our prefix that sets nothing, since a misspelt one could leave the API
 * open. One that a setting names as `${VARIABLE}` is in use.
 */
export function refuseUnknownVariables(
  environment: Environment,
  entries: readonly Entry[],
  referenced: ReadonlySet<string>,
): void {
  const written = stringifyJson(entries.map(({ table }) => table as Json))
  const settings = namesIn(shapeOf(settingsSchema))
  const faults = Object.entries(environment).flatMap(([variable, value]) => {
    const prefix = prefixes.find((each) => variable.startsWith(each))
    if (!prefix || !value || referenced.has(variable) || written.includes(`\${${variable}}`))
      return []
    const name = variable.slice(prefix.length).toLowerCase()
    const ofConnector = /^(sink|source)_/.test(name)
    // The settings' own schema has checked those with two underscores.
    const known = ofConnector
      ? entries.some((entry) => overrides(entry, name))
      : name === 'config_path' || name.includes('__')
    if (known) return []
    const meant = settings.find((each) => `_${each.replaceAll('__', '_')}`.endsWith(`_${name}`))
    if (!meant?.includes('__') && serviceLink.test(name)) return []
    const hint = meant?.includes('__') ? `; did you mean ${prefix}${meant.toUpperCase()}?` : ''
    return [
      `${variable}: ${ofConnector ? 'names no connector and field' : 'unknown variable'}${hint}`,
    ]
  })
  if (faults.length > 0) throw new FatalError(faults.join('\n'))
}
