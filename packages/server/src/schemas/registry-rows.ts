import { readVersions, type SchemaRow, type SubjectVersionRow } from '@picomq/metadata'
import { type SchemaImport, type SchemaSource, schemaBytesMax } from '@picomq/schema'
import { LRUCache } from 'lru-cache'
import { RegistryError, type SchemaBody } from '../api/schemas.js'
import type { CurrentMetadata } from '../storage/current.js'
import { quoted } from './names.js'

export const importsMax = 100
const importBytesMax = 4 * schemaBytesMax
const cacheBytesMax = 32 * 1024 * 1024
const idsCachedMax = 1_000_000

export interface Linked {
  readonly source: SchemaSource
  /** The schema id behind each of the body's own references. */
  readonly referenceIds: readonly number[]
}

/** Reads the registry's rows, and keeps what the checking of writes needs. Subjects are absolute. */
export class RegistryRows {
  readonly metadata: CurrentMetadata
  /** An id means the same schema until it is deleted for good, when an import may take it. */
  readonly #sources = new LRUCache<number, SchemaSource>({
    maxSize: cacheBytesMax,
    sizeCalculation: ({ text, imports }) => 1024 + 2 * (text.length + lengthOf(imports)),
  })
  readonly #liveIds = new LRUCache<string, ReadonlySet<number>>({
    maxSize: idsCachedMax,
    sizeCalculation: (ids) => 50 + ids.size,
  })
  /** What each stored schema's fingerprint would be if it were registered now. */
  readonly fingerprints = new LRUCache<number, string>({ max: 100_000 })
  #changes = 0

  constructor(metadata: CurrentMetadata) {
    this.metadata = metadata
    metadata.onChange((change) => {
      if (change.kind !== 'registry' && change.kind !== 'missed') return
      this.#changes++
      this.#liveIds.clear()
      if (change.kind === 'registry' && !change.freesIds) return
      this.#sources.clear()
      this.fingerprints.clear()
    })
  }

  versions(subject: string): Promise<SubjectVersionRow[]> {
    return this.metadata.read((tables) => readVersions(tables, subject))
  }

  async row(id: number): Promise<SchemaRow> {
    const row = await this.metadata.read((tables) => tables.schemas.find({ id }))
    if (!row) throw noSuchSchema(id)
    return row
  }

  /** The schema ids of a subject's live versions. The database is asked unless all of `wanted` are known. */
  async liveIds(subject: string, wanted: readonly number[]): Promise<ReadonlySet<number>> {
    const cached = this.#liveIds.get(subject)
    if (cached?.size && wanted.every((id) => cached.has(id))) return cached
    const changes = this.#changes
    const live = (await this.versions(subject)).filter(({ deleted }) => !deleted)
    const ids = new Set(live.map(({ schemaId }) => schemaId))
    if (changes === this.#changes) this.#liveIds.set(subject, ids)
    return ids
  }

  async source(id: number): Promise<SchemaSource> {
    const source =
      this.#sources.get(id) ?? (await this.link(await this.row(id), { deleted: true })).source
    this.#sources.set(id, source)
    return source
  }

  /** Gathers everything that a schema refers to, directly or not. */
  async link({ type, text, references }: SchemaBody, view: { deleted: boolean }): Promise<Linked> {
    const imports = new Map<string, SchemaImport>()
    const referenceIds: number[] = []
    for (const { name, subject, version } of references) {
      const target = await this.metadata.read((it) => it.subjectVersions.find({ subject, version }))
      const where = `the reference ${quoted(name)}`
      if (!target || (target.deleted && !view.deleted)) {
        throw invalid(`${where} names a version that does not exist`)
      }
      // A reference is older than its referrer, so this ends.
      const imported = await this.source(target.schemaId)
      if (imported.type !== type) throw invalid(`${where} is ${imported.type}, not ${type}`)
      for (const each of [...imported.imports, { name, text: imported.text }]) {
        if (!imports.has(each.name)) imports.set(each.name, each)
      }
      referenceIds.push(target.schemaId)
    }
    const source = { type, text, imports: [...imports.values()] }
    if (imports.size > importsMax || lengthOf(source.imports) > importBytesMax) {
      throw invalid(`it refers to over ${importsMax} schemas, or ${importBytesMax} bytes of them`)
    }
    return { source, referenceIds }
  }
}

export function invalid(fault: string): RegistryError {
  return new RegistryError('invalid_schema', `the schema is not valid: ${fault}`)
}

export function noSuchSchema(id: number): RegistryError {
  return new RegistryError('schema_not_found', `schema ${id} does not exist`)
}

function lengthOf(imports: readonly SchemaImport[]): number {
  return imports.reduce((sum, { text }) => sum + text.length, 0)
}
