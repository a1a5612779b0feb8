import { Flags } from '@oclif/core'
import { type GivenSettings, readSettings } from '@picomq/runtime/settings'
import { PicoCommand } from '../command.js'
import { nodeFlags } from '../node-flags.js'

export default class Serve extends PicoCommand {
  static override summary = 'Run a node'
  static override examples = [
    'pico serve',
    'pico serve --storage "s3://my-bucket?region=eu-west-1"',
    'pico serve --node-id 2 --meta-url postgres://pico@db/pico --storage s3://my-bucket',
  ]
  static override flags = {
    config: Flags.string({
      summary:
        'A TOML file of these settings, by the names of their flags. Flags and variables override it',
      helpValue: 'FILE',
      // PICO_CONFIG names the file of profiles.
      env: 'PICO_SERVE_CONFIG',
    }),
    ...nodeFlags(),
  }

  async run(): Promise<void> {
    const { flags, metadata } = await this.parse(Serve)
    const inFile = flags.config && (await import('../config-file.js')).readConfigFile(flags.config)
    const given = Object.entries(flags).filter(
      ([name, value]) =>
        value !== undefined && value !== '' && !metadata.flags[name]?.setFromDefault,
    )
    const settings = readSettings({ ...inFile, ...Object.fromEntries(given) } as GivenSettings)
    const { serve } = await import('@picomq/runtime')
    await serve(settings)
    // All is flushed and closed. A timer that is left over must not delay the exit.
    process.exit(0)
  }
}
