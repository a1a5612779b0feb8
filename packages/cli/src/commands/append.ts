import { randomUUID } from 'node:crypto'
import { fstatSync } from 'node:fs'
import { Flags } from '@oclif/core'
import { appendLimits, isJsonType } from '@picomq/protocol'
import { formats, isExported, itemsOf, recordOf } from '../append/formats.js'
import { wholeOf } from '../append/lines.js'
import { Tally } from '../append/tally.js'
import { ClientCommand } from '../client-command.js'
import { UsageError } from '../failure.js'
import { topicArg, wholeFlag } from '../flags.js'
import { isByteStream } from '../output.js'
import { plural, showProgress } from '../progress.js'

const newline = Buffer.from('\n')
const loneReturnNotice = `pico: line 1 holds a lone CR, which is kept; if those end lines, use tr '\\r' '\\n'`
const exportAdvice =
  'this is what pico read --json prints; import it with --format records, or store it as it is with --format lines'
const lingerMs = 20
const interruptedExitCode = 130

export default class Append extends ClientCommand {
  static override summary = 'Append stdin as records: a line each, or from JSON, CSV or an export'
  static override description =
    'Each record is stored once, even if the node restarts meanwhile. Line ends, a byte order mark and empty lines are dropped, and UTF-16 with a mark becomes UTF-8.'
  static override examples = [
    'seq 1 1000 | pico append orders',
    'pico append people --format csv --key-field email < people.csv',
    'pico read orders --json | pico append orders-copy --format records',
    'pico append photos --whole < cat.jpg',
  ]
  static override args = { topic: topicArg }
  static override flags = {
    batch: wholeFlag({
      summary: 'Records to a request',
      default: 100,
      min: 1,
      max: appendLimits.recordsMax,
    }),
    format: Flags.option({
      summary:
        'Lines (the default); JSON Lines or one array; rows under a header; or what read --json prints',
      options: formats,
      env: 'PICO_APPEND_FORMAT',
    })(),
    delimiter: Flags.string({
      summary: "For CSV, if it is not the comma, semicolon or tab of the file's first row",
      helpValue: 'TEXT',
    }),
    whole: Flags.boolean({
      summary: 'Send all of stdin as one record, byte for byte',
      exclusive: ['format'],
    }),
    key: Flags.string({ summary: 'The key of every record', helpValue: 'TEXT' }),
    'key-field': Flags.string({
      summary: "The JSON field or CSV column that holds each record's key, such as customer.id",
      helpValue: 'PATH',
      exclusive: ['key'],
    }),
    partition: wholeFlag({
      summary: 'The partition; without it, keys choose and the rest are spread',
    }),
  }

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Append)
    const { partition, whole, key, 'key-field': keyField, delimiter, format = 'lines' } = flags
    if (delimiter !== undefined && format !== 'csv')
      throw new UsageError('--delimiter needs --format csv')
    if (format === 'records' && (key ?? keyField) !== undefined) {
      throw new UsageError('--format records keeps the keys that it is given')
    }
    const byLine = format === 'lines' && !whole
    const noun = byLine ? 'line' : 'record'
    // Node would read a folder as an empty file.
    if (fstatSync(0).isDirectory()) throw new UsageError('stdin is a folder, not a file')
    const pico = this.connect(flags)
    const stream = pico.stream(args.topic)
    const { id: topicId, contentType } = await stream.head({ partition })
    const keepEnds = !whole && format !== 'records' && isByteStream(pico.protocol, contentType)
    const skipBlank = byLine && isJsonType(contentType)
    const options = { partition, topicId, lingerMs, batchRecordsMax: flags.batch }
    const producer = stream.producer(`pico-append-${randomUUID()}`, options)

    const { stdin } = process
    const tally = new Tally(() => stdin.destroy())
    // The first Ctrl-C lets what was read reach the node; a second ends the process.
    process.once('SIGINT', () => {
      process.exitCode = interruptedExitCode
      stdin.destroy(new Error('interrupted'))
    })
    if (stdin.isTTY) this.note('Type a record a line, then Ctrl-D.')
    const hide = stdin.isTTY ? undefined : showProgress(() => `${tally.stored} stored`)
    const sendOptions = key === undefined ? undefined : { key }
    let first = true
    try {
      try {
        for await (const lines of whole ? wholeOf(stdin) : itemsOf(stdin, format, delimiter)) {
          for (const { number, bytes } of lines) {
            if (first && !whole && !flags.format && isExported(bytes))
              throw new UsageError(exportAdvice)
            first = false
            if (number === 1 && byLine && bytes.includes('\r')) this.note(loneReturnNotice)
            if (skipBlank && bytes.every((byte) => byte === 0x20 || byte === 0x09)) continue
            const line = { number, bytes: keepEnds ? Buffer.concat([bytes, newline]) : bytes }
            const record = recordOf(line, format, keyField)
            // One partition that is named takes the place of those in an export.
            const placed =
              format === 'records' && partition !== undefined
                ? { ...Object(record), partition }
                : record
            tally.watch(number, await producer.send(placed, sendOptions))
          }
        }
      } finally {
        await producer.close().finally(hide)
      }
    } catch (error) {
      throw error instanceof UsageError ? error : await tally.explain(error, noun)
    }
    await tally.settled()
    this.note(`Appended ${plural(tally.stored, noun)} to ${stream.name}`)
  }
}
