// A text stream is bytes, and an append may end inside a character or between CR and LF. Events
// carry whole characters only, and each depends on nothing but its offset: the unfinished end of
// one is left out, and the next finds it again by looking back.

const cr = 0x0d
const lf = 0x0a

/** The longest unfinished character. */
export const lookBackBytes = 3

function isContinuation(byte: number | undefined): boolean {
  return byte !== undefined && (byte & 0xc0) === 0x80
}

/** Whether the text of `bytes` depends on what came before them. */
export function needsLookBack(bytes: Uint8Array): boolean {
  return bytes[0] === lf || isContinuation(bytes[0])
}

/** How many of the last bytes begin a character that is not yet whole. */
function unfinishedLength(bytes: Uint8Array): number {
  for (let length = 1; length <= Math.min(lookBackBytes, bytes.length); length++) {
    const byte = bytes[bytes.length - length] as number
    if (isContinuation(byte)) continue
    const needed = byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : byte >= 0xc0 ? 2 : 1
    return needed > length ? length : 0
  }
  return 0
}

/** The text that `bytes` add to a stream whose last bytes were `before`. */
export function textAfter(before: Uint8Array, bytes: Uint8Array): string {
  const endsCrLf = before.at(-1) === cr && bytes[0] === lf
  const carried = before.subarray(before.length - unfinishedLength(before))
  const joined = Buffer.concat([carried, endsCrLf ? bytes.subarray(1) : bytes])
  return joined.toString('utf8', 0, joined.length - unfinishedLength(joined))
}

/**
 * The `data:` lines for a text that comes in pieces, or nothing if it is empty. Every line end starts
 * a new one, so no text can end the event or begin another. A parser drops one space after the
 * colon, so a line that has its own gets two.
 */
export function* dataLines(texts: Iterable<string>): Generator<string> {
  let inLine: boolean | undefined
  for (const text of texts) {
    if (text === '') continue
    const lines = text.split(/\r\n|\r|\n/)
    yield lines
      .map((line, index) => {
        const unbegun = line === '' && index === lines.length - 1
        if (unbegun || (inLine && index === 0)) return line
        return line[0] === ' ' ? `data: ${line}` : `data:${line}`
      })
      .join('\n')
    inLine = lines.at(-1) !== ''
  }
  if (inLine !== undefined) yield inLine ? '\n' : 'data:\n'
}
