import { type Influx, isTooWide } from '@picomq/connector-influxdb'
import {
  FatalError,
  type Json,
  type JsonObject,
  jsonNumber,
  parseJson,
  RejectedError,
  TransientError,
} from '@picomq/connector-sdk'
import { parse } from 'csv-parse/sync'
import type { Settings } from './settings.js'
import type { Range } from './windows.js'

/** These describe the query, not the row, and change from one poll to the next. */
const fluxColumns = new Set(['', 'result', 'table', '_start', '_stop'])

const lastTime = '2262-01-01T00:00:00.000000000Z'

function fluxValue(text: string, type = 'string'): Json {
  if (type === 'string') return text
  if (text === '') return null
  if (type === 'boolean') return text === 'true'
  return /^(long|unsignedLong|double)$/.test(type) && /^-?\d/.test(text) ? jsonNumber(text) : text
}

/** Reads annotated CSV, where each `#datatype` line is followed by a header and rows. */
function fluxTables(csv: string): JsonObject[][] {
  const tables = new Map<string, JsonObject[]>()
  let types: string[] = []
  let names: string[] | undefined
  for (const cells of parse(csv, { relax_column_count: true, skip_empty_lines: true })) {
    if (cells[0] === '#datatype') {
      types = cells
      names = undefined
    } else if (!names) {
      names = cells
    } else if (names[1] === 'error' && names[2] === 'reference') {
      throw new TransientError(`the query failed midway: ${cells[1]}`)
    } else {
      const entries = names.map((name, i) => [name, fluxValue(cells[i] ?? '', types[i])] as const)
      const table = `${cells[1]} ${cells[2]}`
      if (!tables.has(table)) tables.set(table, [])
      tables
        .get(table)
        ?.push(Object.fromEntries(entries.filter(([name]) => !fluxColumns.has(name))))
    }
  }
  return [...tables.values()]
}

const lowerBound = /([\w."]+)\s*>=?\s*((?:timestamp\s*)?'\$cursor'(?:::timestamp)?)/gi

/** Gives a query's `time >= '$cursor'` an upper bound too, unless it has one. */
function bounded(template: string): string {
  if (template.includes('$until')) return template
  const changed = template.replace(
    lowerBound,
    (whole, column, value) => `(${whole} AND ${column} < ${value.replace('$cursor', '$until')})`,
  )
  if (changed !== template) return changed
  throw new FatalError(
    "the query covers more files than the server allows; add time < '$until' to it",
  )
}

/**
 * Gives the rows table by table, since Flux applies a limit to each. SQL gives one. A
 * `RejectedError` means that the range is too wide.
 */
export async function runQuery(
  influx: Influx,
  { version, query: template, org = '', db }: Settings,
  { cursor, limit, until }: Range,
): Promise<JsonObject[][]> {
  const filled: Record<string, unknown> = { cursor, limit, offset: 0, until: until ?? lastTime }
  const query = (until ? bounded(template) : template).replace(
    /\$(cursor|until|limit|offset)\b/g,
    (_, name) => String(filled[name]),
  )
  const [path, body] =
    version === 'v2'
      ? [
          `/api/v2/query?${new URLSearchParams({ org })}`,
          { query, dialect: { annotations: ['datatype'] } },
        ]
      : ['/api/v3/query_sql', { db, q: query, format: 'jsonl' }]
  const { text } = await influx
    .post({ path, headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) })
    .catch((error) => {
      throw error instanceof RejectedError && !isTooWide(error)
        ? new FatalError(error.message)
        : error
    })
  if (version === 'v2') return fluxTables(text)
  return [text.split('\n').flatMap((line) => (line ? [parseJson(line) as JsonObject] : []))]
}
