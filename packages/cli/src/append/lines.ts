import { getBOMEncoding } from '@picomq/common/text'

const lineFeed = 0x0a
const carriageReturn = 0x0d

/** The most that is held while waiting for a record to end. A node's own limit is usually lower. */
export const recordBytesMax = 256 * 1024 * 1024

export interface Line {
  /** From 1, counting the empty lines too. */
  readonly number: number
  readonly bytes: Buffer
}

/** The lines that each chunk of the input completes, without their ends or the empty ones. */
export async function* linesOf(input: AsyncIterable<Buffer>): AsyncGenerator<Line[]> {
  let unfinished: Buffer[] = []
  let unfinishedBytes = 0
  let number = 0
  const finish = (end: Buffer, lines: Line[]): void => {
    const whole = unfinished.length > 0 ? Buffer.concat([...unfinished, end]) : end
    const bytes = whole.at(-1) === carriageReturn ? whole.subarray(0, -1) : whole
    unfinished = []
    unfinishedBytes = 0
    number++
    if (bytes.length > 0) lines.push({ number, bytes })
  }
  for await (const chunk of withoutMark(input)) {
    const lines: Line[] = []
    let start = 0
    for (let end = chunk.indexOf(lineFeed); end >= 0; end = chunk.indexOf(lineFeed, start)) {
      finish(chunk.subarray(start, end), lines)
      start = end + 1
    }
    yield lines
    unfinished.push(chunk.subarray(start))
    unfinishedBytes += chunk.length - start
    checkSize(unfinishedBytes, `line ${number + 1}`)
  }
  const last: Line[] = []
  finish(Buffer.alloc(0), last)
  yield last
}

/** All of the input as one record, byte for byte. */
export async function* wholeOf(input: AsyncIterable<Buffer>): AsyncGenerator<Line[]> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of input) {
    chunks.push(chunk)
    size += chunk.length
    checkSize(size, 'the input')
  }
  if (size > 0) yield [{ number: 1, bytes: Buffer.concat(chunks) }]
}

export function checkSize(bytes: number, what: string): void {
  if (bytes > recordBytesMax) throw new Error(`${what} is longer than ${recordBytesMax >> 20} MiB`)
}

/** Drops a byte order mark, and turns the UTF-16 that one announces into UTF-8. */
export async function* withoutMark(input: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let opening: Buffer | undefined = Buffer.alloc(0)
  let convert = (bytes: Buffer, _more: boolean): Buffer => bytes
  for await (let chunk of input) {
    if (opening) {
      chunk = Buffer.concat([opening, chunk])
      const encoding = getBOMEncoding(chunk)
      const undecided: boolean = !encoding && chunk.length < 3 && (chunk[0] ?? 0xff) >= 0xef
      opening = undecided ? chunk : undefined
      if (undecided) continue
      if (encoding === 'utf-8') chunk = chunk.subarray(3)
      else if (encoding) convert = converterFrom(encoding)
    }
    yield convert(chunk, true)
  }
  yield convert(opening ?? Buffer.alloc(0), false)
}

function converterFrom(encoding: string): (bytes: Buffer, more: boolean) => Buffer {
  const decoder = new TextDecoder(encoding, { fatal: true })
  return (bytes, stream) => {
    try {
      return Buffer.from(decoder.decode(bytes, { stream }))
    } catch (cause) {
      const message = 'the input starts as UTF-16 and is damaged; --whole sends bytes unchanged'
      throw new Error(message, { cause })
    }
  }
}
