import type { Bounds, ReadTables } from './database.js'
import type { SubjectVersionRow } from './rows.js'

// Beside its two tables, the schema registry keeps these properties:
//   compatibility                          the global level
//   compatibility:<subject>                one subject's level
//   mode, mode:<subject>                   the global mode, and one subject's
//   reference:["<subject>",<version>]:<id> the schema with that id refers to that version

export interface VersionKey {
  readonly subject: string
  readonly version: number
}

export type RegistrySetting = 'compatibility' | 'mode'

export function settingProperty(setting: RegistrySetting, subject: string | null): string {
  return subject === null ? setting : `${setting}:${subject}`
}

export function referenceProperty({ subject, version }: VersionKey, schemaId: number): string {
  return `reference:${JSON.stringify([subject, version])}:${schemaId}`
}

export async function readRegistrySetting(
  tables: ReadTables,
  setting: RegistrySetting,
  subject: string | null,
): Promise<string | undefined> {
  return (await tables.properties.find({ name: settingProperty(setting, subject) }))?.value
}

/** Oldest first, with those that are soft-deleted. */
export function readVersions(tables: ReadTables, subject: string): Promise<SubjectVersionRow[]> {
  return tables.subjectVersions.select({ subject }, { orderBy: ['version'] })
}

/** The versions, in any subject, whose schemas refer to this one. */
export async function readReferrers(
  tables: ReadTables,
  key: VersionKey,
): Promise<SubjectVersionRow[]> {
  // Ids have no leading zero, and ":" follows "9".
  const first = referenceProperty(key, 0)
  const name: Bounds<string> = { gt: first, lt: `${first.slice(0, -1)}:` }
  const rows = await tables.properties.select({ name })
  const uses = rows.map(({ value }) => tables.subjectVersions.select({ schemaId: Number(value) }))
  return (await Promise.all(uses)).flat()
}
