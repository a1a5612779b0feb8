// Which field of a payload goes to which column, for every sink that fills a typed table.
import {
  headersOf,
  isJsonObject,
  type Json,
  type JsonObject,
  keyText,
  payloadJson,
  RejectedError,
  type Schema,
  type SinkRecord,
  setting,
  type z,
} from '@picomq/connector-sdk'
import { misfit, type TimeUnit } from './scalars.js'

export const matchingSettings: {
  unknown_fields: z.ZodPrefault<z.ZodType<'reject' | 'ignore', string>>
  timestamp_unit: z.ZodOptional<z.ZodType<TimeUnit, string>>
} = {
  unknown_fields: setting
    .choice(['reject', 'ignore'])
    .describe('What a field without a column does: reject its record, or get left out'),
  timestamp_unit: setting
    .choice(['s', 'ms', 'us', 'ns'])
    .unwrap()
    .optional()
    .describe("The unit of a time that is a number. If absent, the column's own"),
}

export interface Matching {
  readonly unknown_fields?: 'reject' | 'ignore'
  readonly timestamp_unit?: TimeUnit
  /** A string column takes any other value as JSON text. */
  readonly jsonAsText?: boolean
  /** A field that has done its work by choosing the table, and so needs no column. */
  readonly routeField?: string
}

export const headersColumn = 'pico_headers'

export function objectOf(value: Json): JsonObject {
  if (isJsonObject(value)) return value
  throw misfit(value, 'a JSON object')
}

/** A field of the object itself, so that a column may be named `constructor`. */
export function fieldOf(object: JsonObject, name: string): Json | undefined {
  return Object.hasOwn(object, name) ? object[name] : undefined
}

/** The value for each column: the field of its name, else one that differs only in letter case. */
export function valuesFor(
  columns: readonly { name: string }[],
  value: Json,
  matching: Matching,
): (Json | undefined)[] {
  const object = objectOf(value)
  const values = columns.map(({ name }) => fieldOf(object, name))
  const fields = Object.keys(object)
  if (values.filter((each) => each !== undefined).length === fields.length) return values

  const exact = new Set(columns.map(({ name }) => name))
  const unfilled = new Map(
    columns.flatMap(({ name }, at) => (values[at] === undefined ? [[name.toLowerCase(), at]] : [])),
  )
  for (const field of fields) {
    if (exact.has(field)) continue
    const at = unfilled.get(field.toLowerCase())
    if (at !== undefined) {
      values[at] = object[field]
      unfilled.delete(field.toLowerCase())
    } else if (
      matching.unknown_fields !== 'ignore' &&
      field !== matching.routeField &&
      (object[field] ?? null) !== null
    ) {
      throw new RejectedError(`the field "${field.slice(0, 80)}" has no column; see unknown_fields`)
    }
  }
  return values
}

/** `valuesFor` a record's payload. The columns `pico_key` and `pico_headers` get those. */
export function recordValues(
  columns: readonly { name: string }[],
  { record, schema }: { record: SinkRecord; schema: Schema },
  matching: Matching,
): (Json | undefined)[] {
  const values = valuesFor(columns, payloadJson(record.payload, schema), matching)
  if (values.every((value) => value === undefined)) {
    throw new RejectedError('no field of the payload has a column')
  }
  return columns.map(({ name }, at) => {
    if (values[at] !== undefined) return values[at]
    if (name === headersColumn) return headersOf(record) ?? {}
    return name === 'pico_key' ? keyText(record) : undefined
  })
}
