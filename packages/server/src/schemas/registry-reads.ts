import { PicoError } from '@picomq/common'
import { readReferrers, type SubjectVersionRow } from '@picomq/metadata'
import {
  type RegisteredSchema,
  type Registry,
  RegistryError,
  type RegistryView,
} from '../api/schemas.js'
import type { RegistryCaller } from './registry-caller.js'
import { noSuchSchema } from './registry-rows.js'

type Reads = Pick<
  Registry,
  'lookUp' | 'search' | 'subjects' | 'versions' | 'version' | 'schema' | 'usesOf' | 'referrers'
>

const searchedCharsMax = 32 * 1024 * 1024

export function registryReads(caller: RegistryCaller): Reads {
  const { rights } = caller
  const { metadata } = caller.registryRows

  /** A schema that is only in other callers' subjects looks like one that does not exist. */
  async function visibleUses(schemaId: number): Promise<SubjectVersionRow[]> {
    rights.grant.require('head')
    const rows = await metadata.read(({ subjectVersions }) =>
      subjectVersions.select({ schemaId }, { orderBy: ['subject', 'version'] }),
    )
    const visible = rows.filter(({ subject }) => rights.sees(subject))
    if (visible.length === 0) throw noSuchSchema(schemaId)
    return visible
  }

  async function visibleVersions({ deleted }: RegistryView): Promise<SubjectVersionRow[]> {
    rights.grant.require('head')
    const rows = await metadata.read(({ subjectVersions }) =>
      subjectVersions.select(deleted ? {} : { deleted: false }, {
        orderBy: ['subject', 'version'],
      }),
    )
    return rows.filter(({ subject }) => rights.sees(subject))
  }

  return {
    async lookUp(name, body, view) {
      const subject = rights.subject('head', name)
      const rows = await caller.versions(subject, view)
      const known = await caller.stored(await caller.compile(body, view), rows)
      const row = rows.findLast(({ schemaId }) => schemaId === known?.id)
      if (row) return caller.registered(row, view)
      throw new RegistryError('schema_not_found', `${caller.named(subject)} has no such schema`)
    },

    async search({ subjectPrefix, latestOnly, offset, limit, ...view }) {
      const rows = (await visibleVersions(view))
        .filter(({ subject }, at, all) => !latestOnly || all[at + 1]?.subject !== subject)
        .filter(({ subject }) => rights.relative(subject).startsWith(subjectPrefix))
      const found: RegisteredSchema[] = []
      let chars = 0
      for (const row of rows.slice(offset, offset + limit)) {
        const schema = await caller.registered(row, view)
        chars += schema.text.length
        if (chars > searchedCharsMax) {
          const message = `the answer is too large: page with ?offset= and ?limit=${found.length}`
          throw new PicoError('too_large', message)
        }
        found.push(schema)
      }
      return found
    },

    async subjects(view) {
      const rows = await visibleVersions(view)
      return [...new Set(rows.map(({ subject }) => rights.relative(subject)))]
    },

    async versions(name, view) {
      const rows = await caller.versions(rights.subject('head', name), view)
      return rows.map(({ version }) => version)
    },

    async version(name, ref, view) {
      return caller.registered(await caller.version(rights.subject('head', name), ref, view), view)
    },

    // Stored records still name the id of a soft-deleted version, so it stays readable.
    async schema(id, view) {
      await visibleUses(id)
      return caller.body(id, view)
    },

    async usesOf(id, view) {
      return (await visibleUses(id))
        .filter(({ deleted }) => view.deleted || !deleted)
        .map(({ subject, version }) => ({ subject: rights.relative(subject), version }))
    },

    async referrers(name, ref) {
      const row = await caller.version(rights.subject('head', name), ref, {})
      const referrers = await metadata.read((tables) => readReferrers(tables, row))
      const visible = referrers.filter(({ subject, deleted }) => !deleted && rights.sees(subject))
      return [...new Set(visible.map(({ schemaId }) => schemaId))].sort((a, b) => a - b)
    },
  }
}
