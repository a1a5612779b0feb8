import { allocateBytes, decodeBase64, decodeUtf8, encodeUtf8 } from '../bytes.js'
import type { Steps } from '../json-text.js'

export const loneSurrogate = /\p{Cs}/u

const backslash = 0x5c

/** Stands in a parsed record for a string that was decoded on its own. */
export class LongString {
  /** `undefined` if the text is not valid Unicode, or not base64. */
  readonly bytes: Uint8Array | undefined

  constructor(bytes: Uint8Array | undefined) {
    this.bytes = bytes
  }
}

/** The UTF-8 of a checked JSON string, which is given without its quotes. */
export function* unescapeLong(source: Uint8Array, stepBytes: number): Steps<LongString> {
  if (!source.includes(backslash)) return new LongString(source)
  const output = allocateBytes(source.length)
  let length = 0
  // The first half of a surrogate pair, if the last piece ended in one.
  let carried = ''
  for (let start = 0; start < source.length; yield) {
    const end = cutAfter(source, start, start + stepBytes)
    const text = carried + JSON.parse(`"${decodeUtf8(source.subarray(start, end))}"`)
    carried = end < source.length && /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : ''
    const piece = text.slice(0, text.length - carried.length)
    if (loneSurrogate.test(piece)) return new LongString(undefined)
    const bytes = encodeUtf8(piece)
    output.set(bytes, length)
    length += bytes.length
    start = end
  }
  return new LongString(output.subarray(0, length))
}

export function* decodeLongBase64(
  { bytes: text }: LongString,
  stepBytes: number,
): Steps<LongString> {
  if (!text) return new LongString(undefined)
  const output = allocateBytes(Math.ceil(text.length * 0.75))
  const pieceLength = 4 * Math.ceil(stepBytes / 4)
  let length = 0
  for (let start = 0; start < text.length; start += pieceLength) {
    const piece = decodeUtf8(text.subarray(start, start + pieceLength)) ?? '?'
    const bytes = decodeBase64(piece)
    const paddedEarly = piece.endsWith('=') && start + pieceLength < text.length
    if (!bytes || paddedEarly) return new LongString(undefined)
    output.set(bytes, length)
    length += bytes.length
    yield
  }
  return new LongString(output.subarray(0, length))
}

/** The first place from `wanted` on that lies inside neither an escape nor a character. */
function cutAfter(source: Uint8Array, start: number, wanted: number): number {
  let at = start
  while (at < source.length && (at < wanted || ((source[at] as number) & 0xc0) === 0x80)) {
    at += source[at] !== backslash ? 1 : source[at + 1] === 0x75 ? 6 : 2
  }
  return at
}
