// One record that is too large to encode at once, in the forms of `@picomq/protocol`.
import { isUtf8 } from 'node:buffer'
import { StringDecoder } from 'node:string_decoder'
import { encodeBase64, type StoredRecord } from '@picomq/protocol'
import { writeInt64 } from '@picomq/protocol/batch'
import { recut } from '../read/format.js'

export function* jsonPieces(record: StoredRecord, pieceBytes: number): Generator<string> {
  function* member(field: string, bytes: Uint8Array | null): Generator<string> {
    if (!bytes) return yield `"${field}":null`
    const text = isUtf8(bytes) && new StringDecoder()
    yield text ? `"${field}":"` : `"${field}_b64":"`
    for (const piece of recut([bytes], pieceBytes)) {
      yield text ? escaped(text.write(piece)) : encodeBase64(piece)
    }
    yield '"'
  }

  yield `{"seq":${record.offset},"timestamp":${record.timestampMs},`
  if (record.key) {
    yield* member('key', record.key)
    yield ','
  }
  for (const [index, { name, value }] of record.headers.entries()) {
    yield index === 0 ? '"headers":[{"name":"' : ',{"name":"'
    for (const piece of textPieces(name, pieceBytes)) yield escaped(piece)
    yield '",'
    yield* member('value', value)
    yield index === record.headers.length - 1 ? '}],' : '}'
  }
  yield* member('body', record.body)
  yield '}'
}

export function* binaryParts(record: StoredRecord, pieceBytes: number): Generator<Uint8Array> {
  const sized = (bytes: Uint8Array | null): Uint8Array[] =>
    bytes ? [int32(bytes.length), bytes] : [int32(-1)]
  const place = Buffer.alloc(16)
  writeInt64(place, 0, record.offset)
  writeInt64(place, 8, record.timestampMs)
  yield* [place, ...sized(record.key), int32(record.headers.length)]
  for (const { name, value } of record.headers) {
    yield int32(Buffer.byteLength(name))
    for (const piece of textPieces(name, pieceBytes)) yield Buffer.from(piece)
    yield* sized(value)
  }
  yield* sized(record.body)
}

export function int32(value: number): Buffer {
  const bytes = Buffer.alloc(4)
  bytes.writeInt32BE(value)
  return bytes
}

function escaped(text: string): string {
  return JSON.stringify(text).slice(1, -1)
}

/** No cut falls inside a surrogate pair. */
function* textPieces(text: string, length: number): Generator<string> {
  for (let start = 0, end = length; start < text.length; start = end, end += length) {
    if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end++
    yield text.slice(start, end)
  }
}
