import { Flags } from '@oclif/core'
import { ClientError } from '@picomq/client'
import { ClientCommand } from '../client-command.js'
import { parseOffset, partitionFlag, topicArg, wholeFlag } from '../flags.js'
import { isByteStream, writePage } from '../output.js'

export default class Tail extends ClientCommand {
  static override summary = 'Print the last records of a topic, and follow it'
  static override examples = ['pico tail orders -n 0 -f']
  static override args = { topic: topicArg }
  static override flags = {
    lines: wholeFlag({ char: 'n', summary: 'How many of the last records', default: 10 }),
    follow: Flags.boolean({
      char: 'f',
      summary: 'Keep printing new records, through restarts, until the topic is closed',
    }),
    json: Flags.boolean({ summary: 'Print each record as JSON, with all its fields' }),
    partition: partitionFlag,
  }

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Tail)
    const { partition, follow, lines } = flags
    const pico = this.connect(flags)
    const stream = pico.stream(args.topic)
    const { id: topicId, next, contentType } = await stream.head({ partition })
    const plain = isByteStream(pico.protocol, contentType) ? 'bytes' : 'lines'
    const options = { partition, topicId, live: follow, count: follow ? undefined : lines }
    let started = false
    const printFrom = async (position: string): Promise<void> => {
      for await (const page of stream.pages(position, options)) {
        started = true
        await writePage(page, flags.json ? 'json' : plain)
      }
    }
    try {
      await printFrom(String(Math.max(parseOffset(next ?? '0') - lines, 0)))
    } catch (error) {
      if (started || !(error instanceof ClientError && error.kind === 'trimmed')) throw error
      await printFrom(pico.beginning())
    }
    if (follow) this.note(`${stream.name} is closed`)
  }
}
