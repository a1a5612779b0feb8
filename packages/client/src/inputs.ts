import {
  encodeUtf8,
  nameFault,
  type Position,
  parsePosition,
  type RecordInput,
  withSlash,
} from '@picomq/protocol'
import { ClientError } from './errors.js'
import type { Bytes, NewRecord } from './options.js'

/** Where a read begins. */
export type Start = Position | 'beginning' | 'now'

export function topicNameOf(given: string): string {
  const name = withSlash(given)
  const fault = nameFault(name)
  if (!fault) return name
  throw new ClientError('bad_request', `${JSON.stringify(given)} cannot name a topic: ${fault}`)
}

/** Takes a position of either protocol, so that one saved through one works with the other. */
export function startOf(position: string): Start {
  if (position === 'beginning' || position === '-1') return 'beginning'
  const start = position === 'now' ? position : parsePosition(position)
  if (start) return start
  const message = `${JSON.stringify(position)} is not a position such as "42", "beginning" or "now"`
  throw new ClientError('bad_request', message)
}

export function exactPositionOf(position: string): Position {
  const start = startOf(position)
  if (typeof start === 'object') return start
  throw new ClientError('bad_request', `"${position}" is not an exact position such as "42"`)
}

export function exactOffsetOf(position: string): number {
  return exactPositionOf(position).offset
}

export function checkWhole(name: string, value: number, min: number): number {
  if (Number.isSafeInteger(value) && value >= min) return value
  throw new ClientError('bad_request', `${name} is ${value}; it takes a whole number from ${min}`)
}

export function bytesOf(given: Bytes): Uint8Array {
  if (typeof given === 'string') return encodeUtf8(wholeText(given))
  if (ArrayBuffer.isView(given) && given.BYTES_PER_ELEMENT === 1) return given
  const message = 'a record is text, a Uint8Array or {body, key, headers}; stringify JSON first'
  throw new ClientError('bad_request', message)
}

/** UTF-8 cannot hold half of a surrogate pair, and encoding would put U+FFFD in its place. */
function wholeText(text: string): string {
  const at = String(text).search(/\p{Cs}/u)
  if (at < 0) return text
  const advice = 'hold it back until its other half has come'
  throw new ClientError('bad_request', `the text has half of a character at index ${at}; ${advice}`)
}

export function recordOf(given: NewRecord, convert = bytesOf): RecordInput {
  if (typeof given !== 'object' || given === null || ArrayBuffer.isView(given)) {
    return { key: null, headers: [], body: convert(given) }
  }
  const orNull = (bytes: Bytes | null): Uint8Array | null =>
    bytes === null ? null : convert(bytes)
  const { body, key = null, headers = [] } = given
  const pairs: (readonly [string, Bytes | null])[] = Array.isArray(headers)
    ? headers.map(({ name, value }) => [name, value])
    : Object.entries(headers)
  return {
    key: orNull(key),
    headers: pairs.map(([name, value]) => ({ name: wholeText(name), value: orNull(value) })),
    body: orNull(body),
  }
}

export function recordsOf(given: NewRecord | readonly NewRecord[]): RecordInput[] {
  const records: readonly NewRecord[] = Array.isArray(given) ? given : [given as NewRecord]
  if (records.length === 0) throw new ClientError('bad_request', 'an append needs a record')
  return records.map((record) => recordOf(record))
}
