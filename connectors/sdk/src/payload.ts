import { isUtf8 } from 'node:buffer'
import type { Payload, Schema } from './connector.js'
import { RejectedError } from './errors.js'
import { type Json, parseJson, stringifyJson } from './json.js'

function bufferOf(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
}

export function base64(bytes: Uint8Array): string {
  return bufferOf(bytes).toString('base64')
}

/** The bytes as text, if they are UTF-8. */
export function utf8(bytes: Uint8Array): string | undefined {
  return isUtf8(bytes) ? bufferOf(bytes).toString() : undefined
}

/** JSON can spell half of a surrogate pair, which UTF-8 would store as U+FFFD. */
export function wholeText(text: string): string {
  if (/\p{Cs}/u.test(text)) throw new RejectedError('the text has half of a surrogate pair')
  return text
}

/** The payload as bytes: JSON is written out, and a tombstone is empty. */
export function payloadBytes(payload: Payload, schema: Schema): Buffer {
  if (payload instanceof Uint8Array) return bufferOf(payload)
  return Buffer.from(payloadText(payload, schema))
}

/** The payload as text: JSON is written out, and bytes that are not UTF-8 are rejected. */
export function payloadText(payload: Payload, schema: Schema): string {
  if (payload instanceof Uint8Array) {
    const text = utf8(payload)
    if (text === undefined) throw new RejectedError('the payload is not UTF-8')
    return text
  }
  if (schema !== 'json' && (typeof payload === 'string' || payload === null)) return payload ?? ''
  return stringifyJson(payload)
}

/** The payload as a JSON value: text and bytes are parsed, and rejected if they are not JSON. */
export function payloadJson(payload: Payload, schema: Schema): Json {
  const unparsed =
    payload instanceof Uint8Array || (schema !== 'json' && typeof payload === 'string')
  return unparsed ? parseJson(payloadText(payload, schema)) : payload
}
