import { createHash } from 'node:crypto'
import { hasCode } from '@picomq/common'
import type { SchemaRow, SubjectVersionRow } from '@picomq/metadata'
import { isSerialized, type SchemaChecker } from '@picomq/schema'
import {
  type RegisteredSchema,
  RegistryError,
  type RegistryView,
  type SchemaBody,
  type VersionRef,
} from '../api/schemas.js'
import { quoted, type SchemaRights } from './names.js'
import { importsMax, invalid, type Linked, type RegistryRows } from './registry-rows.js'

export interface Compiled extends Linked {
  readonly schema: Omit<SchemaRow, 'id'>
  /** The one in `schema`, and then any under which an earlier release would have stored it. */
  readonly fingerprints: readonly string[]
}

/** The steps that the registry's calls share, for one caller. Subjects are absolute. */
export class RegistryCaller {
  readonly registryRows: RegistryRows
  readonly checker: SchemaChecker
  readonly rights: SchemaRights

  constructor(registryRows: RegistryRows, checker: SchemaChecker, rights: SchemaRights) {
    this.registryRows = registryRows
    this.checker = checker
    this.rights = rights
  }

  /** Oldest first, and never empty. */
  async versions(subject: string, { deleted }: RegistryView): Promise<SubjectVersionRow[]> {
    const rows = (await this.registryRows.versions(subject)).filter(
      (row) => deleted || !row.deleted,
    )
    if (rows.length > 0) return rows
    throw new RegistryError('subject_not_found', `${this.named(subject)} does not exist`)
  }

  async version(subject: string, ref: VersionRef, view: RegistryView): Promise<SubjectVersionRow> {
    const rows = await this.versions(subject, view)
    // The latest is a live one, if there is any.
    const row =
      ref === 'latest'
        ? (rows.findLast(({ deleted }) => !deleted) ?? rows.at(-1))
        : rows.find(({ version }) => version === ref)
    if (row) return row
    throw new RegistryError('version_not_found', `${this.named(subject)} has no version ${ref}`)
  }

  async compile(body: SchemaBody, { deleted = false }: RegistryView): Promise<Compiled> {
    if (body.references.length > importsMax) throw invalid(`it has over ${importsMax} references`)
    const references = body.references.map(({ name, subject, version }) => ({
      name,
      subject: this.rights.subject('head', subject),
      version,
    }))
    if (references.some(({ name }) => name.length > 1024)) throw invalid('a reference is too long')
    // Postgres cannot store the first, and UTF-8 cannot hold the second.
    if (/[\0\p{Cs}]/u.test(body.text + references.map(({ name }) => name).join())) {
      throw invalid('it holds a NUL, or is not Unicode')
    }
    const { type } = body
    const text = body.text.replace(/^\uFEFF/, '')
    const linked = await this.registryRows.link({ type, text, references }, { deleted })
    const hashes = await this.checker.compile(linked.source, 'registry').catch((error) => {
      throw hasCode(error, 'bad_request', 'too_large') ? invalid(error.message) : error
    })
    const fingerprints = hashes.map((hash) => fingerprintOf({ type, text, references }, hash))
    const schema = { fingerprint: fingerprints[0] as string, type, text, references }
    return { ...linked, schema, fingerprints }
  }

  /** The stored schema that is equal to this one: that of one of `versions`, or else any. */
  async stored(
    compiled: Compiled,
    versions: readonly Pick<SubjectVersionRow, 'schemaId'>[],
  ): Promise<SchemaRow | undefined> {
    let known: SchemaRow | undefined
    for (const fingerprint of compiled.fingerprints) {
      known ??= await this.registryRows.metadata.read(({ schemas }) =>
        schemas.find({ fingerprint }),
      )
    }
    if (versions.some(({ schemaId }) => schemaId === known?.id)) return known
    // An import or an earlier release may have stored it under another fingerprint.
    for (const { schemaId } of versions.toReversed()) {
      const fingerprint = await this.#fingerprint(schemaId)
      if (fingerprint === compiled.schema.fingerprint) return this.registryRows.row(schemaId)
    }
    return known
  }

  async body(id: number, { serialized = false }: RegistryView): Promise<SchemaBody> {
    const { type, text, references } = await this.registryRows.row(id)
    const converts = type === 'PROTOBUF' && isSerialized(text) !== serialized
    return {
      type,
      text: converts
        ? await this.checker.convert(await this.registryRows.source(id), { serialized })
        : text,
      references: references.map((it) => ({ ...it, subject: this.rights.relative(it.subject) })),
    }
  }

  async registered(row: SubjectVersionRow, view: RegistryView): Promise<RegisteredSchema> {
    const { subject, version, schemaId: id } = row
    return { subject: this.rights.relative(subject), version, id, ...(await this.body(id, view)) }
  }

  named(subject: string | null): string {
    return subject === null ? 'the registry' : `subject ${quoted(this.rights.relative(subject))}`
  }

  async #fingerprint(id: number): Promise<string> {
    const cached = this.registryRows.fingerprints.get(id)
    if (cached !== undefined) return cached
    const source = await this.registryRows.source(id)
    const [hash = ''] = await this.checker.compile(source, 'registry').catch((error) => {
      if (hasCode(error, 'bad_request')) return []
      throw error
    })
    const fingerprint = fingerprintOf(await this.registryRows.row(id), hash)
    this.registryRows.fingerprints.set(id, fingerprint)
    return fingerprint
  }
}

function fingerprintOf({ type, references }: SchemaBody, hash: string): string {
  const keys = references
    .map(({ name, subject, version }) => JSON.stringify({ name, subject, version }))
    .sort()
  return createHash('sha256')
    .update(JSON.stringify([type, hash, keys]))
    .digest('hex')
}
