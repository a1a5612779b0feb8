import { setTimeout as sleep } from 'node:timers/promises'
import { Flags } from '@oclif/core'
import { ClientCommand } from '../../client-command.js'
import { jsonFlag, partitionFlag, topicArg, wholeFlag } from '../../flags.js'

const waitMaxSec = 120
const pollMs = 100

export default class AdminTransfer extends ClientCommand {
  static override summary = 'Move a stream to another node'
  static override examples = ['pico admin transfer orders --to-node 2 --wait']
  static override args = { topic: topicArg }
  static override flags = {
    'to-node': wholeFlag({ summary: 'The id of the node to move it to', required: true }),
    partition: partitionFlag,
    wait: Flags.boolean({ summary: `Wait until it has moved, for at most ${waitMaxSec} s` }),
    json: jsonFlag,
  }

  async run(): Promise<void> {
    const { args, flags } = await this.parse(AdminTransfer)
    const { partition, 'to-node': toNode } = flags
    const admin = this.admin(flags)
    const accepted = await admin.transfer({ stream: args.topic, partition, toNode })
    if (!flags.wait) {
      return flags.json
        ? this.printJson(accepted)
        : this.note(`Moving ${args.topic} to node ${toNode}`)
    }

    const deadlineMs = performance.now() + waitMaxSec * 1000
    let stream = await admin.stream(args.topic, { partition })
    while (stream.pendingTransfer !== null && performance.now() < deadlineMs) {
      await sleep(pollMs)
      stream = await admin.stream(args.topic, { partition })
    }
    if (stream.ownerNodeId !== toNode) {
      throw new Error(`${args.topic} has not reached node ${toNode}; see pico admin nodes`)
    }
    if (flags.json) this.printJson(stream)
    else this.note(`${args.topic} is on node ${toNode}`)
  }
}
