import type { NewRecord } from '@picomq/client'
import { messageOf } from '@picomq/common'
import { decodeAppendJson, parseJson } from '@picomq/protocol'
import { jsonValuesOf } from './json-values.js'
import { type Line, linesOf } from './lines.js'

export const formats = ['lines', 'json', 'csv', 'records'] as const

export type Format = (typeof formats)[number]

type Fields = Record<string, unknown>

export async function* itemsOf(
  input: AsyncIterable<Buffer>,
  format: Format,
  delimiter: string | undefined,
): AsyncGenerator<Line[]> {
  if (format === 'csv') yield* (await import('./csv.js')).csvRowsOf(input, delimiter)
  else yield* format === 'lines' ? linesOf(input) : jsonValuesOf(input)
}

/** Whether a line is one that `pico read --json` printed. */
export function isExported(bytes: Buffer): boolean {
  const start =
    /^\{("partition":\d+,)?("seq":\d+,"timestamp":-?\d+,|"offset":"[^"]+","next_offset")/
  return start.test(bytes.toString('latin1', 0, 120))
}

export function recordOf({ number, bytes }: Line, format: Format, keyField?: string): NewRecord {
  try {
    if (format === 'records') return importedRecordOf(bytes)
    if (format !== 'json' && keyField === undefined) return bytes
    const value = parseJson(bytes)
    return keyField === undefined ? bytes : { body: bytes, key: keyIn(value, keyField) }
  } catch (cause) {
    const fault = messageOf(cause).replace(/^the body|^record 0:? ?/, (found) =>
      found === 'the body' ? 'it' : '',
    )
    throw new Error(`line ${number}: ${fault}`, { cause })
  }
}

function importedRecordOf(bytes: Buffer): NewRecord {
  const exported = parseJson(bytes)
  const { seq: _seq, offset: _at, next_offset: _next, partition, ...fields } = Object(exported)
  const [record] = decodeAppendJson(JSON.stringify({ records: [fields] }))
  return { body: null, ...record, partition }
}

function keyIn(value: unknown, path: string): string {
  const fieldOf = (object: unknown, name: string): unknown =>
    typeof object === 'object' && object && Object.hasOwn(object, name)
      ? (object as Fields)[name]
      : undefined
  const key = fieldOf(value, path) ?? path.split('.').reduce(fieldOf, value)
  if (typeof key === 'string' || typeof key === 'boolean' || Number.isSafeInteger(key))
    return String(key)
  if (key === undefined || key === null) throw new Error(`it has no "${path}" for its key`)
  throw new Error(`"${path}" must be text, or a whole number of up to 15 digits, to be its key`)
}
