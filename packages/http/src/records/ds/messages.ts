import {
  dsHeaders,
  joinJson,
  mediaTypeOf,
  type Position,
  parseDsOffset,
  type RecordInput,
  splitJson,
  withoutBom,
} from '@picomq/protocol'
import type { Exchange } from '../../exchange/exchange.js'
import { badValue } from '../../exchange/values.js'
import { type ArrayForm, decodeInTurns } from '../large-json.js'
import { formats } from '../pico/formats.js'
import type { Format } from '../read/reads.js'
import type { Slice } from '../read/slice.js'
import { plainRecord } from '../topics.js'

const tombstone = Buffer.from('null')

export function isJson(contentType: string): boolean {
  return mediaTypeOf(contentType) === 'application/json'
}

export const messagesForm: ArrayForm = {
  opening: /^(\xef\xbb\xbf)?\s*\[/,
  closing: /\]\s*$/,
  decode: (body) => splitJson(body).map((message) => plainRecord(message)),
}

/** In JSON mode each element of a top-level array is a record. Any other body is one. */
export function recordsOf(
  contentType: string,
  body: Buffer,
): RecordInput[] | Promise<RecordInput[]> {
  if (body.length === 0) return []
  return isJson(contentType) ? decodeInTurns(body, messagesForm) : [plainRecord(body)]
}

export function joinMessages({ records }: Slice): Uint8Array {
  return joinJson(records.map(({ body }) => (body ? withoutBom(body) : tombstone)))
}

const messagesFormat: Format = { name: 'messages', encode: joinMessages }

export function formatOf(contentType: string): Format {
  return isJson(contentType) ? messagesFormat : formats.raw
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
