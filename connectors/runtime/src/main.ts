import { parseArgs } from 'node:util'
import { messageOf } from '@picomq/connector-sdk'
import type { Environment } from './config/environment.js'
import { Secrets } from './config/secrets.js'
import { manifest } from './manifest.js'
import type { Services } from './services.js'

const usage = `Moves data between PicoMQ topics and other systems.

Usage: pico-connectors [run | check | redrive KEY] [--config FILE]

  run           Runs the connectors until SIGTERM or Ctrl-C (the default)
  check         Validates the files and tries each connection, without moving data
  redrive KEY   Sends the connector's dead letters again

  --config FILE   The runtime's settings, as TOML. Or set PICO_CONNECTORS_CONFIG_PATH.
  --version, --help

Each connector is a TOML file in ./connectors, or in connectors.config_dir.
`

interface Command {
  readonly operands: number
  load(): Promise<(services: Services, operand: string) => Promise<number>>
}

const commands: Record<string, Command> = {
  run: { operands: 0, load: async () => (await import('./serve.js')).serve },
  check: { operands: 0, load: async () => (await import('./check.js')).check },
  redrive: { operands: 1, load: async () => (await import('./redrive.js')).redrive },
}

/** Resolves to the exit code: 2 for bad settings, 1 for a failed check or redrive. */
export async function main(args: string[], environment: Environment): Promise<number> {
  const secrets = new Secrets(environment)
  try {
    const { values, positionals } = parseArgs({
      args,
      allowPositionals: true,
      options: {
        config: { type: 'string' },
        version: { type: 'boolean' },
        help: { type: 'boolean', short: 'h' },
      },
    })
    const [command = 'run', ...operands] = positionals
    if (values.help || values.version) {
      process.stdout.write(values.help ? usage : `${manifest.version}\n`)
      return 0
    }
    const chosen = Object.hasOwn(commands, command) ? commands[command] : undefined
    if (chosen?.operands !== operands.length) {
      const given = positionals.join(' ')
      throw new Error(`"${given}" is no command: use run, check or redrive KEY, or see --help`)
    }
    // The AWS SDK is pinned to a release for this Node, so its warning of later ones is noise.
    process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true'
    const { openServices } = await import('./services.js')
    const services = await openServices(environment, secrets, values.config)
    const act = await chosen.load()
    return await act(services, operands[0] ?? '').finally(() => services.telemetry?.stop())
  } catch (error) {
    process.stderr.write(`${secrets.redact(messageOf(error))}\n`)
    return 2
  }
}
