import {
  base64,
  floatKeeps,
  headersOf,
  isJsonNumber,
  isJsonObject,
  isLong,
  type Json,
  keyText,
  metadataOf,
  payloadBytes,
  payloadJson,
  payloadText,
  RejectedError,
  recordId,
  rewriteName,
  type SinkBatch,
  type SinkRecord,
  wholeText,
} from '@picomq/connector-sdk'
import type { Settings } from './settings.js'

export interface Row {
  readonly id: string
  /** The row as SurrealQL. */
  readonly text: string
}

const decimalDigitsMax = 28

/** An int or a float where one keeps the value, else a decimal. */
function numberLiteral(value: number | bigint | object): string {
  const text = String(value)
  if (isLong(text)) return text
  if (typeof value === 'number') return `${text}f`
  if (/e/i.test(text)) {
    if (floatKeeps(text)) return `${text}f`
    throw new RejectedError(`a float cannot hold ${text.slice(0, 80)}`)
  }
  if (text.replace(/^-?0?|\./g, '').length <= decimalDigitsMax) return `${text}dec`
  throw new RejectedError(`${text.slice(0, 80)} has over ${decimalDigitsMax} digits`)
}

function literal(value: Json): string {
  if (isJsonNumber(value)) return numberLiteral(value)
  if (Array.isArray(value)) return `[${value.map(literal).join(',')}]`
  if (!isJsonObject(value))
    return JSON.stringify(typeof value === 'string' ? wholeText(value) : value)
  const fields = Object.entries(value).flatMap(([name, item]) =>
    item === undefined ? [] : [`${JSON.stringify(name)}:${literal(item)}`],
  )
  return `{${fields.join(',')}}`
}

const payloadAs = {
  json: payloadJson,
  text: payloadText,
  base64: (...given) => base64(payloadBytes(...given)),
} satisfies Record<string, typeof payloadJson>

export function rowOf(settings: Settings, batch: SinkBatch, record: SinkRecord): Row {
  const { schema, topic, partition } = batch
  const natural = schema === 'json' || schema === 'text' ? schema : 'base64'
  const encoding = settings.payload_format === 'auto' ? natural : settings.payload_format
  const id = record.legacy
    ? `t${Buffer.from(topic).toString('hex')}_p${partition}_o${record.offset}`
    : rewriteName(`u${recordId(batch, record)}`)
  const text = literal({
    id,
    ...(settings.include_metadata && { ...metadataOf(batch, record), pico_schema: schema }),
    pico_key: settings.include_key ? keyText(record) : undefined,
    pico_headers: settings.include_headers ? headersOf(record) : undefined,
    payload: record.payload === null ? null : payloadAs[encoding](record.payload, schema),
    payload_encoding: encoding,
  })
  return { id, text }
}
