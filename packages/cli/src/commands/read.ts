import { fstatSync } from 'node:fs'
import { Flags } from '@oclif/core'
import { parsePosition } from '@picomq/protocol'
import { ClientCommand } from '../client-command.js'
import { onlyPartitionFlag, parseOffset, topicArg, wholeFlag } from '../flags.js'
import { bytesOfRecords, isByteStream, writeOut } from '../output.js'
import { showProgress } from '../progress.js'

export default class Read extends ClientCommand {
  static override summary = 'Print the records of a topic, a line each'
  static override examples = ['pico read orders --from 100 --count 10 --json']
  static override args = { topic: topicArg }
  static override flags = {
    from: Flags.string({
      summary: "The first record's number (default: the first that is kept)",
      helpValue: 'N',
      parse: async (text) =>
        /^(beginning|now|-1)$/.test(text) || parsePosition(text) ? text : String(parseOffset(text)),
    }),
    count: wholeFlag({ summary: 'Stop after this many records' }),
    json: Flags.boolean({ summary: 'Print each record as JSON, with all its fields' }),
    partition: onlyPartitionFlag,
  }

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Read)
    const { count, partition } = flags
    const pico = this.connect(flags)
    const stream = pico.stream(args.topic)
    const info = pico.protocol === 'ds' ? await stream.head({ partition }) : undefined
    const plain = info && isByteStream(pico.protocol, info.contentType) ? 'bytes' : 'lines'
    if (plain === 'bytes' && count !== undefined) {
      throw new Error('Durable Streams counts records only in JSON topics; use --protocol pico')
    }
    let read = 0
    // In a pipeline, the next command may be writing to the same terminal.
    const hide = fstatSync(1).isFile() ? showProgress(() => `${read} read`) : undefined
    try {
      for await (const page of stream.pages(flags.from, { count, partition, topicId: info?.id })) {
        // The position of a read of all partitions has commas.
        const withPartition = partition === undefined && page.next.includes(',')
        await writeOut(
          bytesOfRecords(page.records, { format: flags.json ? 'json' : plain, withPartition }),
        )
        read += page.records.length
      }
    } finally {
      hide?.()
    }
  }
}
