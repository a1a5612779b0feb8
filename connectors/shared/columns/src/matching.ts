import {
  type Json,
  RejectedError,
  type Schema,
  type SinkRecord,
  stringifyJson,
  wholeText,
} from '@picomq/connector-sdk'
import { headersColumn, type Matching, objectOf, recordValues, valuesFor } from './fields.js'
import {
  booleanOf,
  daysOf,
  decimalOf,
  floatOf,
  integerOf,
  misfit,
  ticksOf,
  uuidOf,
} from './scalars.js'
import type { Cell, ColumnType, Field, Row } from './types.js'

const dayMicros = 86_400_000_000n
const base64Syntax = /^[A-Za-z0-9+/]*={0,2}$/

function bytesOf(value: Json): Buffer {
  if (typeof value === 'string' && value.length % 4 === 0 && base64Syntax.test(value)) {
    return Buffer.from(value, 'base64')
  }
  throw misfit(value, 'base64')
}

export function arrayOf(value: Json): Json[] {
  if (Array.isArray(value)) return value
  throw misfit(value, 'an array')
}

/** Puts the column's name before the reason of a rejection. */
export function inColumn<Result>(name: string, convert: () => Result): Result {
  try {
    return convert()
  } catch (error) {
    throw error instanceof RejectedError ? new RejectedError(`${name}: ${error.message}`) : error
  }
}

function convert(type: ColumnType, value: Json, matching: Matching): Cell {
  switch (type.kind) {
    case 'boolean':
      return booleanOf(value)
    case 'integer':
      return type.bits === 64 ? integerOf(value, 64) : Number(integerOf(value, type.bits))
    case 'float':
    case 'double':
      return floatOf(value, type.kind === 'float' ? 32 : 64)
    case 'decimal':
      return decimalOf(value, type)
    case 'string':
      if (typeof value === 'string') return wholeText(value)
      if (matching.jsonAsText) return stringifyJson(value)
      throw misfit(value, 'a string')
    case 'binary':
      return bytesOf(value)
    case 'fixed': {
      const bytes = bytesOf(value)
      if (bytes.length !== type.length) throw misfit(value, `${type.length} bytes long`)
      return bytes
    }
    case 'uuid':
      return uuidOf(value)
    case 'date':
      return Number(daysOf(value))
    case 'time': {
      const micros =
        typeof value === 'string'
          ? ticksOf(`1970-01-01T${value}`, 6)
          : ticksOf(value, 6, matching.timestamp_unit ?? 'us')
      if (micros < 0n || micros >= dayMicros) throw misfit(value, 'a time of day')
      return micros
    }
    case 'timestamp':
      return ticksOf(value, 6, matching.timestamp_unit)
    case 'struct':
      return matchRow(type.fields, value, matching)
    case 'list':
      return arrayOf(value).map((item) => cellOf(type.element, item, matching))
    case 'map': {
      const entries = Object.entries(objectOf(value))
      const map = new Map(
        entries.map(([key, item]) => [
          cellOf(type.key, key, matching),
          cellOf(type.value, item, matching),
        ]),
      )
      if (map.size < entries.length) throw misfit(value, 'a map with distinct keys')
      return map
    }
  }
}

function cellOf(field: Field, value: Json | undefined, matching: Matching): Cell {
  if (value !== undefined && value !== null) {
    return inColumn(field.name, () => convert(field.type, value, matching))
  }
  if (field.required) throw new RejectedError(`${field.name}: a value is required`)
  return null
}

function rowOf(fields: readonly Field[], values: (Json | undefined)[], matching: Matching): Row {
  return Object.fromEntries(
    fields.map((field, at) => {
      const rules = field.name === headersColumn ? { jsonAsText: true } : matching
      return [field.name, cellOf(field, values[at], rules)]
    }),
  )
}

/** Matches an object's fields to columns by name. A misfit rejects. */
export function matchRow(fields: readonly Field[], value: Json, matching: Matching = {}): Row {
  return rowOf(fields, valuesFor(fields, value, matching), matching)
}

export function matchRecord(
  fields: readonly Field[],
  given: { record: SinkRecord; schema: Schema },
  matching: Matching,
): Row {
  return rowOf(fields, recordValues(fields, given, matching), matching)
}
