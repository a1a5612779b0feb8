import { readFile } from 'node:fs/promises'
import { buffer } from 'node:stream/consumers'
import { Flags } from '@oclif/core'
import { messageOf } from '@picomq/common'
import { parseDuration } from '@picomq/common/duration'
import { decodeText } from '@picomq/common/text'
import { scopeFlags, scopeOf } from '../../../admin/scope-flags.js'
import { tokenIdArg } from '../../../admin/token-id.js'
import { ClientCommand } from '../../../client-command.js'
import { UsageError } from '../../../failure.js'
import { jsonFlag } from '../../../flags.js'

export default class TokenIssue extends ClientCommand {
  static override summary = 'Issue a token, and print it this once'
  static override examples = [
    'pico admin token issue svc/ingest --allow create,append --topic-prefix /logs/',
    'pico admin token issue web/42 --allow stream:read --topic-prefix /acme/ --auto-prefix --expires-in 15m',
    'pico admin token issue ops --scope scope.json',
  ]
  static override args = { id: tokenIdArg }
  static override flags = {
    ...scopeFlags,
    'expires-in': Flags.custom<number>({ parse: async (text) => 1000 * parseDuration(text, 1000) })(
      {
        summary: 'How long it lasts, such as 15m or 30d; without this, until it is revoked',
        helpValue: 'DURATION',
      },
    ),
    scope: Flags.string({
      summary: 'The whole scope: as JSON, as the name of a JSON file, or "-" for stdin',
      helpValue: 'JSON|FILE',
      exclusive: Object.keys(scopeFlags),
    }),
    json: jsonFlag,
  }

  async run(): Promise<void> {
    const { args, flags } = await this.parse(TokenIssue)
    if (flags.scope === undefined && !flags.allow) {
      throw new UsageError(
        'give its rights, as in --allow stream:read --topic-prefix /, or --scope',
      )
    }
    const scope = flags.scope === undefined ? scopeOf(flags) : await readScope(flags.scope)
    if (flags['expires-in'] !== undefined) scope.expiresAtMs = Date.now() + flags['expires-in']
    const issued = await this.admin(flags).issueToken(args.id, scope)
    if (flags.json) this.printJson(issued)
    else this.print(issued.token)
  }
}

async function readScope(source: string): Promise<Record<string, unknown>> {
  try {
    const text = /^\s*\{/.test(source)
      ? source
      : decodeText(await (source === '-' ? buffer(process.stdin) : readFile(source)), 'the file')
    const scope = JSON.parse(text)
    if (typeof scope === 'object' && scope && !Array.isArray(scope)) return scope
    throw new Error('it must be a JSON object')
  } catch (error) {
    throw new UsageError(`--scope: ${messageOf(error)}`)
  }
}
