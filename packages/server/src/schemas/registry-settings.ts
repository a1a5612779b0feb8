import { type RegistrySetting, readRegistrySetting } from '@picomq/metadata'
import { type Registry, RegistryError } from '../api/schemas.js'
import { repeatable } from '../util/outcomes.js'
import { quoted } from './names.js'
import type { RegistryCaller } from './registry-caller.js'

const levels = ['BACKWARD', 'FORWARD', 'FULL'].flatMap((level) => [level, `${level}_TRANSITIVE`])

/** The first value of each is its default. */
const settings = {
  compatibility: {
    values: [...levels, 'NONE'],
    invalid: 'invalid_level',
    unset: 'no_subject_config',
  },
  mode: {
    values: ['READWRITE', 'READONLY', 'READONLY_OVERRIDE', 'IMPORT'],
    invalid: 'invalid_mode',
    unset: 'no_subject_mode',
  },
} as const

/** The value that holds for a subject: its own, or else the global one. */
export function settingFor(
  { registryRows }: RegistryCaller,
  setting: RegistrySetting,
  subject: string | null,
): Promise<string> {
  return registryRows.metadata.read(async (tables) => {
    const global = await readRegistrySetting(tables, setting, null)
    if (global === 'READONLY_OVERRIDE') return global
    const own = await readRegistrySetting(tables, setting, subject)
    return own ?? global ?? (settings[setting].values[0] as string)
  })
}

/** Gives the mode, unless it forbids changes. */
export async function requireWritable(
  caller: RegistryCaller,
  subject: string | null,
): Promise<string> {
  const mode = await settingFor(caller, 'mode', subject)
  if (!mode.startsWith('READONLY')) return mode
  throw new RegistryError('not_permitted', `${caller.named(subject)} is in ${mode} mode`)
}

export function registrySettings(
  caller: RegistryCaller,
): Pick<Registry, 'setting' | 'set' | 'clear'> {
  const { rights } = caller
  const { metadata } = caller.registryRows

  async function toChange(setting: RegistrySetting, name: string | null): Promise<string | null> {
    if (name === null) rights.requireEverywhere('create')
    const subject = name === null ? null : rights.subject('create', name)
    if (setting !== 'mode') await requireWritable(caller, subject)
    return subject
  }

  async function own(setting: RegistrySetting, subject: string | null): Promise<string> {
    if (subject === null) return settingFor(caller, setting, null)
    const value = await metadata.read((tables) => readRegistrySetting(tables, setting, subject))
    if (value) return value
    const message = `${caller.named(subject)} has no ${setting} of its own`
    throw new RegistryError(settings[setting].unset, message)
  }

  async function requireMayImport(subject: string | null, force: boolean): Promise<void> {
    // Ids belong to the whole cluster, so one tenant may not choose them.
    rights.requireEverywhere('create')
    if (force || (await settingFor(caller, 'mode', subject)) === 'IMPORT') return
    const live = { deleted: false, ...(subject !== null && { subject }) }
    if (!(await metadata.read(({ subjectVersions }) => subjectVersions.find(live)))) return
    const message = `${caller.named(subject)} has schemas already: add ?force=true to import beside them`
    throw new RegistryError('not_permitted', message)
  }

  return {
    async setting(setting, name, { orGlobal }) {
      rights.grant.require('head')
      const subject = name === null ? null : rights.subject('head', name)
      return orGlobal ? settingFor(caller, setting, subject) : own(setting, subject)
    },

    async set(setting, name, change) {
      const subject = await toChange(setting, name)
      const { values, invalid } = settings[setting]
      const value = values.find((each) => each === change.value.trim().toUpperCase())
      if (!value) {
        throw new RegistryError(
          invalid,
          `${quoted(change.value)} is not one of ${values.join(', ')}`,
        )
      }
      if (value === 'IMPORT') await requireMayImport(subject, change.force)
      await repeatable(metadata.execute('setRegistrySetting', { setting, subject, value }))
      return value
    },

    async clear(setting, name) {
      const subject = await toChange(setting, name)
      const value = await own(setting, subject)
      await repeatable(metadata.execute('setRegistrySetting', { setting, subject, value: null }))
      return value
    },
  }
}
