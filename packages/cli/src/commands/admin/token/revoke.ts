import { Flags } from '@oclif/core'
import { tokenIdArg } from '../../../admin/token-id.js'
import { ClientCommand } from '../../../client-command.js'
import { jsonFlag } from '../../../flags.js'

export default class TokenRevoke extends ClientCommand {
  static override summary = 'Revoke a token, ending the live reads that use it'
  static override description =
    'The tokens that it issued are revoked with it, to any depth, but for the one that you are using.'
  static override args = { id: tokenIdArg }
  static override flags = {
    'keep-issued': Flags.boolean({ summary: 'Keep the tokens that it issued', allowNo: true }),
    json: jsonFlag,
  }

  async run(): Promise<void> {
    const { args, flags } = await this.parse(TokenRevoke)
    const keepIssued = flags['keep-issued']
    await this.admin(flags).revokeToken(args.id, { keepIssued })
    if (flags.json) this.printJson({ id: args.id, revoked: true })
    else this.note(`Revoked the token "${args.id}"${keepIssued ? '' : ' and any that it issued'}`)
  }
}
