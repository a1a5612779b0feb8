import { ClientCommand } from '../../client-command.js'
import { jsonFlag, partitionFlag, topicArg } from '../../flags.js'
import { formatTable } from '../../table.js'

export default class AdminStream extends ClientCommand {
  static override summary = 'Show which node owns a stream, and its offsets'
  static override args = { topic: topicArg }
  static override flags = { partition: partitionFlag, json: jsonFlag }

  async run(): Promise<void> {
    const { args, flags } = await this.parse(AdminStream)
    const stream = await this.admin(flags).stream(args.topic, { partition: flags.partition })
    if (flags.json) return this.printJson(stream)
    this.print(
      formatTable([
        ['name', stream.name],
        ['partition', stream.partition],
        ['state', stream.state],
        ['owner', stream.ownerNodeId],
        ['epoch', stream.epoch],
        ['start offset', stream.startOffset],
        ['end offset', stream.endOffset ?? 'known only to its owner'],
        ['flushed to', stream.flushedOffset],
        ['content type', stream.contentType],
        ['moving to', stream.pendingTransfer],
      ]),
    )
  }
}
