import { type Json, type JsonObject, stringifyJson } from '@picomq/connector-sdk'
import type { Settings } from './settings.js'

export interface Format {
  readonly headers: Record<string, string>
  row(fields: JsonObject): string
  body(rows: string[]): string
}

/** The columns that the rows supply: those in the list that no expression computes. */
export function inputColumns(list: string): string[] {
  const items = ['']
  let depth = 0
  for (const [token] of list.matchAll(/'[^']*'|"[^"]*"|`[^`]*`|./g)) {
    depth += token === '(' ? 1 : token === ')' ? -1 : 0
    items.push(token === ',' && depth === 0 ? '' : items.pop() + token)
  }
  return items.filter((item) => !item.includes('=')).map((item) => item.trim().replaceAll('`', ''))
}

function csvCell(value: Json = null): string {
  if (value === null) return '\\N'
  const text = typeof value === 'string' ? value : stringifyJson(value)
  return typeof value === 'string' || /^[[{]/.test(text)
    ? `"${text.replace(/["\\]/g, '\\$&')}"`
    : text
}

export function formatOf({ output_format, columns = '' }: Settings): Format {
  if (output_format === 'json') {
    return {
      headers: { format: 'json', strip_outer_array: 'true' },
      row: stringifyJson,
      body: (rows) => `[${rows.join(',')}]`,
    }
  }
  const names = inputColumns(columns)
  return {
    headers: {
      format: 'csv',
      column_separator: '\\x01',
      line_delimiter: '\\x02',
      enclose: '"',
      escape: '\\',
      trim_double_quotes: 'true',
    },
    row: (fields) =>
      names.map((name) => csvCell(Object.hasOwn(fields, name) ? fields[name] : null)).join('\x01'),
    body: (rows) => rows.join('\x02'),
  }
}
