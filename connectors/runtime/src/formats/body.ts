import {
  FatalError,
  type Payload,
  payloadBytes,
  payloadJson,
  payloadText,
  type Schema,
  stringifyJson,
} from '@picomq/connector-sdk'
import { locate, readText } from '../config/files.js'

/** Between the bodies in a topic and payloads. `null` is a tombstone, except in JSON. */
export interface BodyCodec {
  /** Of the bodies. */
  readonly format: Schema
  /** Of the payloads that `decode` gives. */
  readonly schema: Schema
  readonly contentType: string
  decode(body: Uint8Array | null): Payload
  encode(payload: Payload, schema: Schema): Uint8Array | null
}

interface Format {
  readonly schema: Schema
  readonly avro_schema_json?: string
  readonly avro_schema_path?: string
}

const binary = 'application/octet-stream'

const json: BodyCodec = {
  format: 'json',
  schema: 'json',
  contentType: 'application/json',
  decode: (body) => payloadJson(body, 'raw'),
  encode: (payload, schema) => Buffer.from(stringifyJson(payloadJson(payload, schema))),
}

const text: BodyCodec = {
  format: 'text',
  schema: 'text',
  contentType: 'text/plain',
  decode: (body) => body && payloadText(body, 'raw'),
  encode: (payload, schema) =>
    payload === null ? null : Buffer.from(payloadText(payload, schema)),
}

export async function bodyCodec(format: Format, folder: string): Promise<BodyCodec> {
  const { schema, avro_schema_json: inline, avro_schema_path: file } = format
  const avroSchema = inline ?? (file && (await readText(locate(folder, file))))
  if (avroSchema !== undefined) {
    if (schema !== 'avro') throw new FatalError('an Avro schema needs schema = "avro"')
    const avro = (await import('./avro.js')).avroConverter(avroSchema, { strict: true })
    return {
      format: schema,
      schema: 'json',
      contentType: binary,
      decode: (body) => body && avro.decode(body),
      encode: (payload, from) =>
        payload === null || from === 'avro'
          ? (payload as Uint8Array | null)
          : avro.encode(payloadJson(payload, from)),
    }
  }
  if (schema === 'json' || schema === 'text') return { json, text }[schema]
  return {
    format: schema,
    schema,
    contentType: binary,
    decode: (body) => body,
    encode(payload, from) {
      if (payload === null) return null
      if (schema === 'raw' || payload instanceof Uint8Array) return payloadBytes(payload, from)
      throw new FatalError(`schema = "${schema}" takes bytes; add the ${schema}_convert transform`)
    },
  }
}
