import { resolve } from 'node:path'
import { Flags } from '@oclif/core'
import { PicoCommand, variableOf } from '../../command.js'
import { UsageError } from '../../failure.js'
import { globalFlags } from '../../global-flags.js'
import { optionalProfileArg } from '../../profiles/name-arg.js'
import { loadProfiles, profileKeys, saveProfiles } from '../../profiles/profiles.js'
import { endpointsOf, loadTokens, saveTokens } from '../../profiles/tokens.js'

export default class ConfigSet extends PicoCommand {
  static override summary = 'Save the given global flags in a profile'
  static override description = 'It keeps what the profile already holds. Variables are not saved.'
  static override examples = ['pico config set prod --endpoint https://pico.example.com --http2']
  static override args = { name: optionalProfileArg }
  static override baseFlags = globalFlags
  static override flags = {
    unset: Flags.option({
      summary: 'Remove a flag from the profile',
      options: profileKeys,
      multiple: true,
      multipleNonGreedy: true,
    })(),
  }

  async run(): Promise<void> {
    for (const key of [...profileKeys, 'token']) delete process.env[variableOf(key)]
    const { args, flags } = await this.parse(ConfigSet)
    const profiles = loadProfiles()
    const name = args.name ?? flags.profile ?? profiles.current
    if (!/^[\p{L}\p{N}][\p{L}\p{N}._-]{0,63}$/u.test(name)) {
      throw new UsageError(`"${name}" cannot name a profile; use up to 64 letters, digits and ._-`)
    }
    // They are read first, so that a saved token does not follow its profile to another endpoint.
    const tokens = loadTokens()
    const profile = profiles.byName.get(name) ?? {}
    for (const key of flags.unset ?? []) delete profile[key]
    for (const key of profileKeys) {
      if (flags[key] !== undefined) Object.assign(profile, { [key]: flags[key] })
    }
    if (flags['tls-ca']) profile['tls-ca'] = resolve(flags['tls-ca'])
    profiles.byName.set(name, profile)
    if (flags.token)
      tokens.set(name, { token: flags.token.trim(), endpoints: endpointsOf(profile) })
    if (tokens.size > 0) saveTokens(tokens)
    saveProfiles(profiles)
    const next = name === profiles.current ? '' : `; switch to it with pico config use ${name}`
    this.note(`Saved profile ${name}${next}`)
  }
}
