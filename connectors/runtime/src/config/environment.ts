import { isJsonObject, parseJson } from '@picomq/connector-sdk'
import type { Table } from './files.js'
import { tableOf } from './json-table.js'
import type { Shape } from './shape.js'

export type Environment = Readonly<Record<string, string | undefined>>

/** The later one wins. */
export const prefixes = ['PICOMQ_CONNECTORS_', 'PICO_CONNECTORS_']

/** The variables that go on with `start` after either prefix, by the rest of their names in lower case. */
export function variablesUnder(environment: Environment, start: string): Map<string, string> {
  const found = new Map<string, string>()
  for (const prefix of prefixes.map((each) => each + start.toUpperCase().replaceAll('-', '_'))) {
    for (const [name, value] of Object.entries(environment)) {
      if (value === undefined || !name.startsWith(prefix)) continue
      found.set(name.slice(prefix.length).toLowerCase(), value)
    }
  }
  return found
}

function typed(text: string, shape: Shape | undefined): unknown {
  if (shape?.type === 'string' || shape?.kind === 'string') return text
  try {
    return tableOf(parseJson(shape?.type === 'boolean' ? text.toLowerCase() : text))
  } catch {
    // It may be a duration or a size. If not, the schema says what is wrong with it.
    return text
  }
}

/** A copy of `table` with a variable's text at `path`. An empty one counts only for a string. */
export function override(
  table: Table,
  shape: Shape | undefined,
  path: readonly string[],
  text: string,
): Table {
  const [name = '', ...rest] = path
  const [inner, innerShape] = [table[name], shape?.properties?.[name]]
  if (rest.length > 0) {
    return { ...table, [name]: override(isJsonObject(inner) ? inner : {}, innerShape, rest, text) }
  }
  if (text === '' && innerShape?.type !== 'string') return table
  return { ...table, [name]: typed(text, innerShape) }
}
