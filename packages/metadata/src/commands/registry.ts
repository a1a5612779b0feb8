import {
  type RegistrySetting,
  readReferrers,
  readVersions,
  referenceProperty,
  settingProperty,
} from '../registry.js'
import type { SchemaRow, SubjectVersionRow } from '../rows.js'
import type { Transaction } from '../transaction.js'

export interface Registration {
  readonly subject: string
  readonly schema: Omit<SchemaRow, 'id'>
  /** The schema ids of the subject's live versions, against which it was found compatible. */
  readonly checkedAgainst: readonly number[]
  /** The schema id that each of its references stood for. */
  readonly referenceIds: readonly number[]
  /** Those that it had in the registry that it comes from. */
  readonly id?: number | undefined
  readonly version?: number | undefined
}

/** Gives the new or the existing version, or `null` if what was checked has changed since. */
export async function registerSchema(
  tx: Transaction,
  { subject, schema, checkedAgainst, referenceIds, id, version }: Registration,
): Promise<SubjectVersionRow | null> {
  const versions = await readVersions(tx, subject)
  const live = versions.filter(({ deleted }) => !deleted)
  const known = await tx.schemas.find({ fingerprint: schema.fingerprint })
  const existing = live.find(
    (row) => row.schemaId === known?.id && (version ?? row.version) === row.version,
  )
  if (existing) return existing

  if (id !== undefined && (known ? known.id !== id : await tx.schemas.find({ id }))) return null
  if (versions.some((row) => row.version === version)) return null
  if (live.map(({ schemaId }) => schemaId).join() !== checkedAgainst.join()) return null
  for (const [index, { subject, version }] of schema.references.entries()) {
    const target = await tx.subjectVersions.find({ subject, version, deleted: false })
    if (!target || target.schemaId !== referenceIds[index]) return null
  }

  const schemaId = known?.id ?? id ?? (await tx.add('schemaId', 1))
  if (!known) {
    if (id !== undefined) await tx.add('schemaId', Math.max(0, id - (await tx.add('schemaId', 0))))
    await tx.schemas.insert({ ...schema, id: schemaId })
    for (const name of new Set(schema.references.map((it) => referenceProperty(it, schemaId)))) {
      await tx.properties.insert({ name, value: String(schemaId) })
    }
  }
  const next = (versions.at(-1)?.version ?? 0) + 1
  const row = { subject, version: version ?? next, schemaId, deleted: false }
  await tx.subjectVersions.insert(row)
  tx.announce({ kind: 'registry' })
  return row
}

/** Deletes all of the versions, or none if one is still referred to. Gives that one's number. */
export async function deleteSchemaVersions(
  tx: Transaction,
  args: { subject: string; versions: readonly number[]; permanent: boolean },
): Promise<number | null> {
  const { subject, permanent } = args
  const named = new Set(args.versions)
  const all = await readVersions(tx, subject)
  // Only a soft-deleted version goes for good, so a repeat spares a new one of the same number.
  const doomed = all.filter(({ version, deleted }) => named.has(version) && deleted === permanent)
  const blocks = (referrer: SubjectVersionRow): boolean =>
    (permanent || !referrer.deleted) &&
    !(referrer.subject === subject && named.has(referrer.version))
  for (const row of doomed) if ((await readReferrers(tx, row)).some(blocks)) return row.version

  for (const { version, schemaId } of doomed) {
    if (permanent) {
      await tx.subjectVersions.delete({ subject, version })
      await dropIfUnused(tx, schemaId)
    } else await tx.subjectVersions.update({ subject, version }, { deleted: true })
  }
  if (permanent && doomed.length > 0 && doomed.length === all.length) {
    for (const setting of ['compatibility', 'mode'] as const) {
      await tx.properties.delete({ name: settingProperty(setting, subject) })
    }
  }
  tx.announce({ kind: 'registry', freesIds: permanent })
  return null
}

/** A `null` subject means the global setting, and a `null` value removes one. */
export async function setRegistrySetting(
  tx: Transaction,
  args: { setting: RegistrySetting; subject: string | null; value: string | null },
): Promise<void> {
  const name = settingProperty(args.setting, args.subject)
  await tx.properties.delete({ name })
  if (args.value !== null) await tx.properties.insert({ name, value: args.value })
}

async function dropIfUnused(tx: Transaction, id: number): Promise<void> {
  if (await tx.subjectVersions.find({ schemaId: id })) return
  for (const reference of (await tx.schemas.find({ id }))?.references ?? []) {
    await tx.properties.delete({ name: referenceProperty(reference, id) })
  }
  await tx.schemas.delete({ id })
}
