import { isJsonSpace } from '@picomq/protocol'
import { checkSize, type Line, withoutMark } from './lines.js'

const lineFeed = 0x0a
const quote = 0x22
const comma = 0x2c
const backslash = 0x5c
const openArray = 0x5b
const closeArray = 0x5d
const openObject = 0x7b
const closeObject = 0x7d

/** How much is read to tell one array from lines that each hold an array. */
const lookAheadBytes = 1024 * 1024

/**
 * The values in JSON Lines, or the elements of one array, each as written and with the number of its
 * first line. One that spans lines loses the white space between its tokens. The caller checks that
 * each is JSON.
 */
export async function* jsonValuesOf(input: AsyncIterable<Buffer>): AsyncGenerator<Line[]> {
  let opening = Buffer.alloc(0)
  let splitter: Splitter | undefined
  for await (let chunk of withoutMark(input)) {
    if (!splitter) {
      opening = Buffer.concat([opening, chunk])
      const inArray = isOneArray(opening, false)
      if (inArray === undefined) continue
      splitter = new Splitter(inArray)
      chunk = opening
    }
    yield* splitter.take(chunk)
  }
  if (!splitter) {
    splitter = new Splitter(isOneArray(opening, true) === true)
    yield* splitter.take(opening)
  }
  yield* splitter.end()
}

function isOneArray(opening: Buffer, whole: boolean): boolean | undefined {
  const text = opening.toString('latin1').trimStart()
  if (text !== '' && !text.startsWith('[')) return false
  const [, firstLine] = /^([^\n]*)\n\s*\S/.exec(text) ?? []
  if (firstLine === undefined) return whole || opening.length > lookAheadBytes ? true : undefined
  try {
    return !JSON.parse(firstLine)
  } catch {
    return true
  }
}

class Splitter {
  /** What comes next between values. Outside an array it is always `any`. */
  #expects: 'any' | '[' | 'a value or ]' | 'a value' | 'a comma or ]' | 'nothing more'
  #line = 1
  #firstLine = 0
  #parts: Buffer[] | undefined
  #heldBytes = 0
  #depth = 0
  #inString = false
  #escaped = false

  constructor(inArray: boolean) {
    this.#expects = inArray ? '[' : 'any'
  }

  /** Gives the values before a fault, and then throws it. */
  *take(chunk: Buffer): Generator<Line[]> {
    const values: Line[] = []
    try {
      this.#scan(chunk, values)
    } finally {
      yield values
    }
  }

  *end(): Generator<Line[]> {
    yield* this.take(Buffer.from('\n'))
    if (this.#parts) throw new Error(`the value that starts on line ${this.#firstLine} never ends`)
    if (this.#expects !== 'any' && this.#expects !== 'nothing more' && this.#expects !== '[') {
      throw new Error('the array has no closing ]')
    }
  }

  #scan(chunk: Buffer, values: Line[]): void {
    let start = 0
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at] as number
      if (this.#inString) {
        if (byte === lineFeed) throw new Error(`line ${this.#line} has a string that never ends`)
        this.#inString = this.#escaped || byte !== quote
        this.#escaped = !this.#escaped && byte === backslash
        continue
      }
      const separates = isJsonSpace(byte) || byte === comma || byte === closeArray
      if (this.#parts && this.#depth === 0 && separates) {
        values.push(this.#finish(chunk.subarray(start, at)))
      }
      if (byte === lineFeed) this.#line++
      if (!this.#parts) {
        if (isJsonSpace(byte) || !this.#begins(byte)) continue
        start = at
      }
      if (byte === quote) this.#inString = true
      else if (byte === openArray || byte === openObject) this.#depth++
      else if ((byte === closeArray || byte === closeObject) && this.#depth > 0) this.#depth--
    }
    if (!this.#parts) return
    this.#parts.push(chunk.subarray(start))
    this.#heldBytes += chunk.length - start
    checkSize(this.#heldBytes, `the value on line ${this.#firstLine}`)
  }

  /** Takes a byte between values, and says whether one begins with it. */
  #begins(byte: number): boolean {
    const expects = this.#expects
    const isValue = byte !== comma && byte !== closeArray
    if (expects === '[') this.#expects = 'a value or ]'
    else if (byte === closeArray && expects.endsWith(']')) this.#expects = 'nothing more'
    else if (byte === comma && expects === 'a comma or ]') this.#expects = 'a value'
    else if (isValue && (expects === 'any' || expects.startsWith('a value'))) {
      if (expects !== 'any') this.#expects = 'a comma or ]'
      this.#parts = []
      this.#firstLine = this.#line
      return true
    } else {
      const found = JSON.stringify(String.fromCharCode(byte))
      const wanted = expects === 'any' ? 'a value' : expects
      throw new Error(`line ${this.#line} has ${found} where the JSON needs ${wanted}`)
    }
    return false
  }

  #finish(end: Buffer): Line {
    const parts = this.#parts ?? []
    const bytes = parts.length > 0 ? Buffer.concat([...parts, end]) : end
    this.#parts = undefined
    this.#heldBytes = 0
    return { number: this.#firstLine, bytes: this.#line > this.#firstLine ? compact(bytes) : bytes }
  }
}

/** Space between two words is kept, so that the mistake `[1 2]` does not become `[12]`. */
function compact(bytes: Buffer): Buffer {
  const pattern = /("[^"\\]*(?:\\.[^"\\]*)*")|[ \t\r\n]+/gs
  const text = bytes.toString('latin1')
  const isWord = (at: number): boolean => /[\w.+-]/.test(text[at] ?? '')
  const kept = text.replace(
    pattern,
    (space: string, string: string | undefined, at: number) =>
      string ?? (isWord(at - 1) && isWord(at + space.length) ? ' ' : ''),
  )
  return Buffer.from(kept, 'latin1')
}
