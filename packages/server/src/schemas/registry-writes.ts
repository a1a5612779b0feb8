import { PicoError } from '@picomq/common'
import type { SubjectVersionRow } from '@picomq/metadata'
import { type Registry, RegistryError } from '../api/schemas.js'
import { repeatable } from '../util/outcomes.js'
import { invalid } from './catalog.js'
import { levelFor, obstaclesTo } from './compatibility.js'
import type { RegistryCaller } from './registry-caller.js'

const versionsMax = 10_000
const attemptsMax = 20

export function registryWrites(
  caller: RegistryCaller,
): Pick<Registry, 'register' | 'obstacles' | 'delete'> {
  const { rights, catalog, checker } = caller
  const { metadata } = catalog
  const liveOf = (rows: SubjectVersionRow[]): SubjectVersionRow[] =>
    rows.filter((it) => !it.deleted)

  return {
    // Compatibility is too slow to check inside a commit, so the command checks that nothing moved.
    async register(name, body) {
      const subject = rights.subject('create', name)
      for (let attempt = 0; attempt < attemptsMax; attempt++) {
        const { source, schema, referenceIds } = await caller.compile(body, {})
        const all = await catalog.versions(subject)
        const versions = liveOf(all)
        const known = await metadata.read((it) =>
          it.schemas.find({ fingerprint: schema.fingerprint }),
        )
        const repeat = versions.find(({ schemaId }) => schemaId === known?.id)
        if (repeat) return caller.registered(repeat, {})
        if (all.length >= versionsMax)
          throw invalid(`its subject has ${versionsMax} versions already`)

        const level = await levelFor(catalog, subject)
        const obstacles = await obstaclesTo({ source, level, versions }, catalog, checker)
        if (obstacles.length > 0) {
          throw new RegistryError(
            'incompatible',
            `the schema is incompatible with ${caller.named(subject)}, whose level is ${level}: ${obstacles.join('; ')}`,
          )
        }
        const checkedAgainst = versions.map(({ schemaId }) => schemaId)
        const args = { subject, schema, checkedAgainst, referenceIds }
        const row = await repeatable(metadata.execute('registerSchema', args))
        if (row) return caller.registered(row, {})
      }
      throw new PicoError('unavailable', `${caller.named(subject)} keeps changing: try again`)
    },

    async obstacles(name, body, ref) {
      const subject = rights.subject('head', name)
      const live = liveOf(await catalog.versions(subject))
      // Anything may be the first version.
      const whole = ref === undefined || (ref === 'latest' && live.length === 0)
      const versions = whole ? live : [await caller.version(subject, ref, {})]
      const { source } = await caller.compile(body, {})
      const level = await levelFor(catalog, subject)
      return obstaclesTo({ source, level, versions }, catalog, checker)
    },

    async delete(name, ref, { permanent }) {
      const subject = rights.subject('delete', name)
      const view = { deleted: permanent }
      const rows =
        ref === undefined
          ? await caller.versions(subject, view)
          : [await caller.version(subject, ref, view)]
      if (permanent && liveOf(rows).length > 0) {
        const advice = 'delete it first without ?permanent=true'
        throw new RegistryError('not_soft_deleted', `${caller.named(subject)} is in use: ${advice}`)
      }
      const versions = rows.map(({ version }) => version)
      const held = await repeatable(
        metadata.execute('deleteSchemaVersions', { subject, versions, permanent }),
      )
      if (held === null) return versions
      const message = `another schema refers to version ${held} of ${caller.named(subject)}`
      throw new RegistryError('still_referenced', message)
    },
  }
}
