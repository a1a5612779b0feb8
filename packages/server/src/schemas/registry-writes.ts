import { PicoError } from '@picomq/common'
import type { SubjectVersionRow } from '@picomq/metadata'
import { type NewSchema, type Registry, RegistryError } from '../api/schemas.js'
import { repeatable } from '../util/outcomes.js'
import { obstaclesTo } from './compatibility.js'
import type { Compiled, RegistryCaller } from './registry-caller.js'
import { invalid } from './registry-rows.js'
import { requireWritable, settingFor } from './registry-settings.js'

const versionsMax = 10_000
const attemptsMax = 20
/** A record names its schema by an int32, and ids go on from the greatest that was imported. */
const importedMax = 999_999_999

export function registryWrites(
  caller: RegistryCaller,
): Pick<Registry, 'register' | 'obstacles' | 'delete'> {
  const { rights, registryRows, checker } = caller
  const { metadata } = registryRows
  const liveOf = (rows: SubjectVersionRow[]): SubjectVersionRow[] =>
    rows.filter((it) => !it.deleted)

  /** The fingerprint to store an imported schema under. Its numbers must be free, or its own. */
  async function importedFingerprint(
    compiled: Compiled,
    { id = 0, version }: NewSchema,
    versions: readonly SubjectVersionRow[],
  ): Promise<string> {
    if ([id, version ?? 1].some((number) => number < 1 || number > importedMax)) {
      throw invalid(`its id and version must be from 1 to ${importedMax}`)
    }
    const holder = await metadata.read(({ schemas }) => schemas.find({ id }))
    const equal = await caller.stored(compiled, holder ? [{ schemaId: id }] : [])
    if (holder && equal?.id !== id) throw refusal(`the id ${id} belongs to another schema`)
    if (versions.some((it) => it.version === version && (it.schemaId !== id || it.deleted))) {
      throw refusal(`the version ${version} is taken`)
    }
    // The other registry may have given one schema two ids, and records name both.
    return holder?.fingerprint ?? compiled.schema.fingerprint + (equal ? ` ${id}` : '')
  }

  return {
    // Compatibility is too slow to check inside a commit, so the command checks that nothing moved.
    async register(name, body) {
      const subject = rights.subject('create', name)
      const { id, version } = body
      for (let attempt = 0; attempt < attemptsMax; attempt++) {
        const compiled = await caller.compile(body, {})
        const { source, referenceIds } = compiled
        const all = await registryRows.versions(subject)
        const versions = liveOf(all)
        const wanted = versions.filter(
          (row) =>
            (id ?? row.schemaId) === row.schemaId && (version ?? row.version) === row.version,
        )
        const known = await caller.stored(compiled, wanted)
        const repeat = wanted.find(({ schemaId }) => schemaId === known?.id)
        if (repeat) return caller.registered(repeat, {})

        const importing = (await requireWritable(caller, subject)) === 'IMPORT'
        if (importing !== (id !== undefined)) {
          const need = importing ? 'is in IMPORT mode, which needs' : 'needs IMPORT mode to take'
          throw refusal(`${caller.named(subject)} ${need} an "id"`)
        }
        if (importing) rights.requireEverywhere('create')
        if (all.length >= versionsMax)
          throw invalid(`its subject has ${versionsMax} versions already`)
        const next = (all.at(-1)?.version ?? 0) + 1
        if (!importing && (version ?? next) !== next) throw invalid(`its version must be ${next}`)

        const level = importing ? 'NONE' : await settingFor(caller, 'compatibility', subject)
        const obstacles = await obstaclesTo({ source, level, versions }, registryRows, checker)
        if (obstacles.length > 0) {
          throw new RegistryError(
            'incompatible',
            `the schema is incompatible with ${caller.named(subject)}, whose level is ${level}: ${obstacles.join('; ')}`,
          )
        }
        const fingerprint = importing
          ? await importedFingerprint(compiled, body, all)
          : (known ?? compiled.schema).fingerprint
        const schema = { ...compiled.schema, fingerprint }
        const checkedAgainst = versions.map(({ schemaId }) => schemaId)
        const args = { subject, schema, checkedAgainst, referenceIds, id, version }
        const row = await repeatable(metadata.execute('registerSchema', args))
        if (row) return caller.registered(row, {})
      }
      throw new PicoError('unavailable', `${caller.named(subject)} keeps changing: try again`)
    },

    async obstacles(name, body, ref) {
      const subject = rights.subject('head', name)
      const live = liveOf(await registryRows.versions(subject))
      // Anything may be the first version.
      const whole = ref === undefined || (ref === 'latest' && live.length === 0)
      const versions = whole ? live : [await caller.version(subject, ref, {})]
      const { source } = await caller.compile(body, {})
      const level = await settingFor(caller, 'compatibility', subject)
      return obstaclesTo({ source, level, versions }, registryRows, checker)
    },

    async delete(name, ref, { permanent }) {
      const subject = rights.subject('delete', name)
      await requireWritable(caller, subject)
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

function refusal(message: string): RegistryError {
  return new RegistryError('not_permitted', message)
}
