import { isUtf8 } from 'node:buffer'
import { type CsvError, type Info, type Parser, parse } from 'csv-parse'
import { checkSize, type Line, recordBytesMax, withoutMark } from './lines.js'

const delimiters = [',', ';', '\t']

/** Each row as a JSON object of texts, under the names in the first row. */
export async function* csvRowsOf(
  input: AsyncIterable<Buffer>,
  delimiter: string | undefined,
): AsyncGenerator<Line[]> {
  let rows: Line[] = []
  let names: string[] | undefined
  let parser: Parser | undefined
  let opening = Buffer.alloc(0)

  // Each byte is read as one character, and a row is checked to be UTF-8 once it is whole.
  function onRecord(cells: string[], { lines: number }: Pick<Info, 'lines'>): null {
    if (cells.every((cell) => cell === '')) return null
    const bytes = Buffer.from(names ? objectOf(names, cells, number) : cells.join(), 'latin1')
    if (!isUtf8(bytes) || cells[0]?.includes('\0')) {
      throw new Error(`line ${number} is not UTF-8 text: save the file as "CSV UTF-8"`)
    }
    if (names) rows.push({ number, bytes })
    else names = namesOf(cells)
    return null
  }

  function open(): Parser {
    const text = opening.toString('latin1')
    // Excel names its separator in a line of its own.
    const [, named] = /^"?sep=(.)"?[\r\n]/i.exec(text) ?? []
    return parse({
      delimiter: delimiter ?? named ?? delimiterOf(text),
      from_line: named ? 2 : 1,
      encoding: 'latin1',
      record_delimiter: ['\r\n', '\n', '\r'],
      relax_column_count: true,
      max_record_size: recordBytesMax,
      on_record: onRecord,
    }).on('error', () => {})
  }

  /** Gives the rows before a fault, and then throws it. */
  async function* feed(chunk: Buffer | undefined): AsyncGenerator<Line[]> {
    parser ??= open()
    const into = parser
    const error = await new Promise<Error | null | undefined>((done) =>
      chunk ? into.write(chunk, done) : into.end(done),
    )
    yield rows
    rows = []
    const reason = (error as CsvError | undefined)?.code ? 'the input is not CSV: ' : ''
    if (error) throw new Error(reason + error.message, { cause: error })
  }

  for await (const chunk of withoutMark(input)) {
    if (!parser) {
      opening = Buffer.concat([opening, chunk])
      checkSize(opening.length, 'the first line')
      if (/[^\r\n][\r\n]/.test(chunk.toString('latin1'))) yield* feed(opening)
    } else if (chunk.length > 0) yield* feed(chunk)
  }
  if (!parser) yield* feed(opening)
  yield* feed(undefined)
}

/** Spreadsheets write commas, or semicolons where a comma is the decimal mark, or tabs. */
function delimiterOf(opening: string): string {
  const [header = ''] = /[^\r\n]+/.exec(opening.replace(/"[^"]*"/g, 'x')) ?? []
  const countOf = (delimiter: string): number => header.split(delimiter).length
  return delimiters.reduce((best, each) => (countOf(each) > countOf(best) ? each : best))
}

function namesOf(cells: readonly string[]): string[] {
  const names = cells.map((cell) => cell.replace(/^[ \t]+|[ \t]+$/g, ''))
  const seen = new Set<string>()
  for (const name of names) {
    if (name !== '' && seen.has(name)) {
      throw new Error(`the first row names "${Buffer.from(name, 'latin1')}" twice`)
    }
    seen.add(name)
  }
  return names
}

function objectOf(names: readonly string[], cells: readonly string[], line: number): string {
  const members: string[] = []
  for (let at = 0; at < Math.max(names.length, cells.length); at++) {
    const [name, cell] = [names[at], cells[at]]
    if (name && cell !== undefined) members.push(`${JSON.stringify(name)}:${JSON.stringify(cell)}`)
    else if (name) throw new Error(`line ${line} has ${cells.length} of ${names.length} columns`)
    else if (cell)
      throw new Error(`line ${line} has a value in column ${at + 1}, which has no name`)
  }
  return `{${members.join(',')}}`
}
