import {
  dsHeaders,
  isJsonType,
  type Position,
  parseDsOffset,
  type RecordInput,
  type Steps,
  splitJsonInSteps,
  withoutBom,
} from '@picomq/protocol'
import type { Exchange } from '../../exchange/exchange.js'
import { badValue } from '../../exchange/values.js'
import { inTurns } from '../in-turns.js'
import { formats } from '../pico/formats.js'
import { type Format, recut } from '../read/format.js'
import type { Slice } from '../read/slice.js'
import { plainRecord } from '../topics.js'

const tombstone = Buffer.from('null')
const punctuation = { open: Buffer.from('['), comma: Buffer.from(','), close: Buffer.from(']') }

function* messagesIn(body: Buffer): Steps<RecordInput[]> {
  return (yield* splitJsonInSteps(body)).map((message) => plainRecord(message))
}

/** In JSON mode each element of a top-level array is a record. Any other body is one. */
export function recordsOf(
  contentType: string,
  body: Buffer,
): RecordInput[] | Promise<RecordInput[]> {
  if (body.length === 0) return []
  return isJsonType(contentType) ? inTurns(messagesIn(body)) : [plainRecord(body)]
}

/** The parts of the JSON array of the records' bodies. */
export function* messageParts({ records }: Slice): Generator<Uint8Array> {
  yield punctuation.open
  for (const [index, { body }] of records.entries()) {
    if (index > 0) yield punctuation.comma
    yield body ? withoutBom(body) : tombstone
  }
  yield punctuation.close
}

const messagesFormat: Format = {
  name: 'messages',
  pieces: (slice, pieceBytes) => recut(messageParts(slice), pieceBytes),
}

export function formatOf(contentType: string): Format {
  return isJsonType(contentType) ? messagesFormat : formats.raw
}

/** The protocol takes any other value for no header at all. */
export function asksToClose(exchange: Exchange): boolean {
  return exchange.header(dsHeaders.closed)?.toLowerCase() === 'true'
}

export function offsetOf(label: string, text: string): Position {
  const offset = parseDsOffset(text)
  if (offset === undefined) throw badValue(label, text, 'an offset that this server gave')
  return offset
}
