import { readLevel } from '@picomq/metadata'
import { type Registry, RegistryError } from '../api/schemas.js'
import { repeatable } from '../util/outcomes.js'
import { levelFor, parseLevel } from './compatibility.js'
import type { RegistryCaller } from './registry-caller.js'

export function registryLevels(
  caller: RegistryCaller,
): Pick<Registry, 'level' | 'setLevel' | 'clearLevel'> {
  const { rights, catalog } = caller
  const { metadata } = catalog

  function toChange(name: string | null): string | null {
    if (name !== null) return rights.subject('create', name)
    rights.requireEverywhere('create')
    return null
  }

  async function ownLevel(subject: string | null): Promise<string> {
    if (subject === null) return levelFor(catalog, null)
    const level = await metadata.read((tables) => readLevel(tables, subject))
    if (level) return level
    const message = `${caller.named(subject)} has no compatibility level of its own`
    throw new RegistryError('no_subject_config', message)
  }

  return {
    async level(name, { orGlobal }) {
      rights.grant.require('head')
      const subject = name === null ? null : rights.subject('head', name)
      return orGlobal ? levelFor(catalog, subject) : ownLevel(subject)
    },

    async setLevel(name, given) {
      const subject = toChange(name)
      const level = parseLevel(given)
      await repeatable(metadata.execute('setCompatibility', { subject, level }))
      return level
    },

    async clearLevel(name) {
      const subject = toChange(name)
      const level = await ownLevel(subject)
      await repeatable(metadata.execute('setCompatibility', { subject, level: null }))
      return level
    },
  }
}
