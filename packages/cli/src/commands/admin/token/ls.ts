import { Flags } from '@oclif/core'
import type { TokenReport } from '@picomq/client'
import { ClientCommand } from '../../../client-command.js'
import { jsonFlag } from '../../../flags.js'
import { type Cell, formatTable } from '../../../table.js'

export default class TokenLs extends ClientCommand {
  static override summary = 'List the tokens, without their secrets'
  static override flags = {
    prefix: Flags.string({ summary: 'Only ids that start with this' }),
    json: jsonFlag,
  }

  async run(): Promise<void> {
    const { flags } = await this.parse(TokenLs)
    const admin = this.admin(flags)
    const tokens: TokenReport[] = []
    for (let startAfter: string | null = ''; startAfter !== null; ) {
      const page = await admin.tokens({ prefix: flags.prefix, startAfter })
      tokens.push(...page.tokens)
      startAfter = page.next
    }
    if (flags.json) return this.printJson({ tokens })
    const titles = ['ID', 'EXPIRES', 'AUDIENCES', 'TOPICS', 'RIGHTS']
    this.print(formatTable([titles, ...tokens.map(rowOf)]))
  }
}

function rowOf({ id, scope }: TokenReport): Cell[] {
  const cells = Object.entries(scope.groups ?? {}).flatMap(([access, modes]) =>
    Object.keys(modes).flatMap((mode) => (modes[mode] ? [`${access}:${mode}`] : [])),
  )
  const topics = scope.streams?.map(({ exact, prefix }) => exact ?? `${prefix}*`)
  const lists = [scope.audiences, topics, [...cells.sort(), ...(scope.ops ?? [])]]
  return [
    id,
    scope.expiresAtMs === undefined ? 'never' : new Date(scope.expiresAtMs).toISOString(),
    ...lists.map((list) => list?.join(',') || undefined),
  ]
}
