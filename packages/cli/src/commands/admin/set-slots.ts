import { Args } from '@oclif/core'
import { ClientCommand } from '../../client-command.js'
import { jsonFlag, wholeFlag } from '../../flags.js'

export default class AdminSetSlots extends ClientCommand {
  static override summary = "Set a node's share of new streams, or drain it"
  static override examples = ['pico admin set-slots 2 --slots 0']
  static override args = {
    node: Args.integer({ description: "The node's id", required: true, ignoreStdin: true, min: 0 }),
  }
  static override flags = {
    slots: wholeFlag({ summary: 'Its weight; with 0 it hands its streams over', required: true }),
    json: jsonFlag,
  }

  async run(): Promise<void> {
    const { args, flags } = await this.parse(AdminSetSlots)
    const { slots } = flags
    const answer = await this.admin(flags).setSlots(args.node, slots)
    if (flags.json) this.printJson(answer)
    else if (slots === 0)
      this.note(`Node ${args.node} is draining; follow it with pico admin nodes`)
    else this.note(`Node ${args.node} has ${slots} ${slots === 1 ? 'slot' : 'slots'}`)
  }
}
