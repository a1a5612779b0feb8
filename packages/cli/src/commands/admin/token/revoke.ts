import { tokenIdArg } from '../../../admin/token-id.js'
import { ClientCommand } from '../../../client-command.js'
import { jsonFlag } from '../../../flags.js'

export default class TokenRevoke extends ClientCommand {
  static override summary = 'Revoke a token, ending the live reads that use it'
  static override description = 'The tokens that it issued stay valid.'
  static override args = { id: tokenIdArg }
  static override flags = { json: jsonFlag }

  async run(): Promise<void> {
    const { args, flags } = await this.parse(TokenRevoke)
    await this.admin(flags).revokeToken(args.id)
    if (flags.json) this.printJson({ id: args.id, revoked: true })
    else this.note(`Revoked the token "${args.id}"`)
  }
}
