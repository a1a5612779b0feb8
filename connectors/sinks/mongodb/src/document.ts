import {
  headersOf,
  isJsonNumber,
  isJsonObject,
  type Json,
  metadataOf,
  payloadBytes,
  payloadJson,
  payloadText,
  RejectedError,
  recordId,
  type SinkBatch,
  type SinkRecord,
  wholeText,
} from '@picomq/connector-sdk'
import { BSON, Decimal128, type Document, Double, Long } from 'mongodb'
import type { Settings } from './settings.js'

const documentBytesMax = 16 * 1024 * 1024
const depthMax = 100

/** The narrowest BSON type that holds the number exactly. */
function numberOf(text: string): unknown {
  if (/^-?\d+$/.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text)) {
    return Math.abs(Number(text)) < 2 ** 31 ? Number(text) : Long.fromString(text)
  }
  const shortest = text.replace(/(\.\d*[1-9])0+$|\.0+$/, '$1')
  if (String(Number(text)) === shortest) return new Double(Number(text))
  try {
    return Decimal128.fromString(text)
  } catch {
    throw new RejectedError(`no MongoDB number can hold ${text.slice(0, 80)}`)
  }
}

export function bsonOf(value: Json | undefined, depth: number): unknown {
  if (depth > depthMax) throw new RejectedError(`MongoDB nests at most ${depthMax} deep`)
  if (isJsonNumber(value)) return numberOf(String(value))
  if (Array.isArray(value)) return value.map((item) => bsonOf(item, depth + 1))
  if (typeof value === 'string') return wholeText(value)
  if (!isJsonObject(value)) return value
  const fields = Object.entries(value).map(([name, item]): [string, unknown] => {
    if (name.includes('\0')) throw new RejectedError('a MongoDB field name cannot hold a NUL')
    return [wholeText(name), bsonOf(item, depth + 1)]
  })
  // The driver takes an object with this field for one of its own types.
  return '_bsontype' in value ? new Map(fields) : Object.fromEntries(fields)
}

function payloadOf(
  format: Settings['payload_format'],
  batch: SinkBatch,
  { payload }: SinkRecord,
): unknown {
  if (payload === null) return null
  if (format === 'json') return bsonOf(payloadJson(payload, batch.schema), 1)
  return (format === 'string' ? payloadText : payloadBytes)(payload, batch.schema)
}

export function documentOf(settings: Settings, batch: SinkBatch, record: SinkRecord): Document {
  const document = {
    _id: recordId(batch, record),
    ...(settings.include_metadata && {
      ...metadataOf(batch, record),
      pico_offset: Long.fromBigInt(record.offset),
      pico_timestamp: new Date(record.timestamp),
      ...(record.headers.length > 0 && { pico_headers: bsonOf(headersOf(record), 1) }),
    }),
    ...(settings.include_key && record.key && { pico_key: record.key }),
    payload: payloadOf(settings.payload_format, batch, record),
  }
  if (BSON.calculateObjectSize(document) >= documentBytesMax) {
    throw new RejectedError("the document is over MongoDB's limit of 16 MiB")
  }
  return document
}
