import { Flags } from '@oclif/core'
import { ClientCommand } from '../client-command.js'
import { topicArg, wholeFlag } from '../flags.js'
import { bytesOfRecords } from '../output.js'

export default class Consume extends ClientCommand {
  static override summary = 'Print the records that a group has not had, and commit them'
  static override description = 'Several can run at once, and share the partitions.'
  static override examples = ['pico consume orders --group billing --count 10']
  static override args = { topic: topicArg }
  static override flags = {
    group: Flags.string({ summary: 'The consumer group', helpValue: 'NAME', required: true }),
    count: wholeFlag({ summary: 'Stop after this many records', min: 1 }),
    follow: Flags.boolean({ char: 'f', summary: 'Keep printing new records, until Ctrl-C' }),
    json: Flags.boolean({ summary: 'Print each record as JSON, with all its fields' }),
  }

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Consume)
    const pico = this.connect({ ...flags, protocol: 'pico' })
    const { partitions } = await pico.stream(args.topic).head()
    const form = { format: flags.json ? 'json' : 'lines', withPartition: partitions > 1 } as const
    const stop = new AbortController()
    for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stop.abort())
    // What was printed is committed before a closed pipe ends the command.
    process.stdout.removeAllListeners('error').on('error', () => {})
    let left = flags.count ?? Number.POSITIVE_INFINITY
    const consuming = pico.consume({
      group: flags.group,
      topics: [args.topic],
      live: flags.follow ?? false,
      retries: 0,
      signal: stop.signal,
      onTrimmed: ({ partition, from, to }) =>
        this.note(
          `pico: records ${from} to ${Number(to) - 1} of partition ${partition} were trimmed unread`,
        ),
      async handler(record) {
        await new Promise<void>((resolve, reject) =>
          process.stdout.write(bytesOfRecords([record], form), (error) =>
            error ? reject(error) : resolve(),
          ),
        )
        if (--left === 0) stop.abort()
      },
    })
    await consuming.catch((error) => {
      if (error.cause?.code !== 'EPIPE') throw error
    })
  }
}
