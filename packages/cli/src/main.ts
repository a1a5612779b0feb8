import { fileURLToPath } from 'node:url'
import { type Command, Config, run, settings } from '@oclif/core'
import { describeFailure, UsageError } from './failure.js'
import { withCommandFirst } from './global-flags.js'

/** Runs the command that `argv` names. Each file under `commands/` is one, named by its path. */
export async function main(argv: string[]): Promise<void> {
  settings.enableAutoTranspile = false
  // oclif's own listener would throw, and so print a stack.
  process.stdout.removeAllListeners('error').on('error', (error: NodeJS.ErrnoException) => {
    // Whoever closed the pipe has all that they wanted.
    if (error.code === 'EPIPE') process.exit()
    process.stderr.write(`pico: cannot write the output (${error.message})\n`)
    process.exit(1)
  })
  const words = argv[0] === 'help' ? [...argv.slice(1), '--help'] : withCommandFirst(argv)
  try {
    const root = fileURLToPath(new URL('..', import.meta.url))
    const config = await Config.load({ root, userPlugins: false, devPlugins: false })
    checkWords(words, config)
    await run(words, config)
  } catch (error) {
    const { line, exitCode } = describeFailure(error, words[0])
    process.exitCode ||= exitCode
    if (line) process.stderr.write(`pico: ${line}\n`)
    // An open stdin or socket must not keep a failed command alive.
    process.stdout.write('', () => process.stderr.write('', () => process.exit()))
  }
}

/** Names the mistakes that oclif would report as a missing command, or take for an argument. */
function checkWords(words: readonly string[], config: Config): void {
  const [first] = words
  if (first?.startsWith('-') && !['--help', '-h', '--version'].includes(first)) {
    const flag = first.split('=')[0] as string
    const known = config.commands.some((command) => flagNamed(flag, command))
    throw new UsageError(
      known
        ? `${flag} must come after a command; see pico --help`
        : `${flag} is an unknown flag; see pico --help`,
    )
  }
  const named = words.map((_word, at) => config.findCommand(words.slice(0, at + 1).join(':')))
  const command = named.findLast(Boolean)
  if (command) checkFlags(words, command)
  for (const [at, word] of words.entries()) {
    if (word.startsWith('-')) return
    const command = config.findCommand(words.slice(0, at).join(':'))
    if (command && Object.keys(command.args).length === 0) {
      const name = `pico ${words.slice(0, at).join(' ')}`
      throw new UsageError(`${name} takes only flags, not "${word}"; see ${name} --help`)
    }
  }
}

function checkFlags(words: readonly string[], command: Command.Loadable): void {
  for (let at = 0; at < words.length && words[at] !== '--'; at++) {
    const [, given, value] = /^(--[^=]+|-[a-z])(.*)/is.exec(words[at] ?? '') ?? []
    if (given === undefined || given === '--help' || given === '-h') continue
    const flag = flagNamed(given, command)
    const help = `pico ${command.id.replaceAll(':', ' ')} --help`
    if (!flag) throw new UsageError(`${given} is an unknown flag; see ${help}`)
    if (flag.type === 'option' && value === '') at++
  }
}

function flagNamed(given: string, { flags }: Command.Loadable): Command.Flag.Cached | undefined {
  return Object.values(flags).find(
    (flag) =>
      given === `--${flag.name}` ||
      given === `-${flag.char}` ||
      (given === `--no-${flag.name}` && flag.type === 'boolean' && flag.allowNo),
  )
}
