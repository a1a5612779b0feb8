import { fieldOf, objectOf } from '@picomq/connector-columns'
import {
  type Context,
  encodeEach,
  naming,
  payloadJson,
  RejectedError,
  type Rejection,
  type SinkBatch,
  type SinkRecord,
} from '@picomq/connector-sdk'
import { type Catalog, UnknownTable } from './catalog.js'
import type { Settings } from './settings.js'

interface Routes {
  readonly tables: Map<string, readonly SinkRecord[]>
  readonly rejected: Rejection[]
}

/**
 * Gives one spelling for the names that the catalog takes for one table, as some do whatever the
 * letter case. Appended apart, the first would move the table's progress past the others' records.
 */
async function spellings(catalog: Catalog, names: Set<string>): Promise<Map<string, string>> {
  const counts = new Map<string, number>()
  for (const name of names)
    counts.set(name.toLowerCase(), (counts.get(name.toLowerCase()) ?? 0) + 1)
  const byUuid = new Map<string, string>()
  const chosen = new Map<string, string>()
  for (const name of names) {
    if (counts.get(name.toLowerCase()) === 1) continue
    try {
      const uuid = (await catalog.load(name))['table-uuid']
      const spelling = byUuid.get(uuid) ?? name
      byUuid.set(uuid, spelling)
      chosen.set(name, spelling)
    } catch (error) {
      if (!(error instanceof UnknownTable)) throw error
    }
  }
  return chosen
}

/** Gives the records for each table, in order. */
export function router(
  settings: Settings,
  catalog: Catalog,
  { knownTopics }: Context,
): (batch: SinkBatch) => Promise<Routes> {
  if (settings.dynamic_routing) return (batch) => routeByField(settings, catalog, batch)
  const namers = settings.tables.map((template) => ({
    exact: naming(template),
    caseless: naming(template, { rename: (name) => name.toLowerCase(), knownTopics }),
  }))
  /** Only a catalog that ignores letter case finds one table under both spellings. */
  async function ignoresCase(name: string): Promise<boolean> {
    const other = name === name.toLowerCase() ? name.toUpperCase() : name.toLowerCase()
    return (await spellings(catalog, new Set([name, other]))).get(other) === name
  }
  return async ({ topic, records }) => {
    const tables = new Map<string, readonly SinkRecord[]>()
    for (const { exact, caseless } of namers) {
      const name = exact(topic)
      try {
        caseless(topic)
      } catch (mixed) {
        if (await ignoresCase(name)) throw mixed
      }
      tables.set(name, records)
    }
    return { tables, rejected: [] }
  }
}

async function routeByField(
  settings: Settings,
  catalog: Catalog,
  { records, schema }: SinkBatch,
): Promise<Routes> {
  const field = settings.dynamic_route_field ?? ''
  const { items, rejected } = encodeEach(records, (record) => {
    const name = fieldOf(objectOf(payloadJson(record.payload, schema)), field)
    if (typeof name !== 'string') throw new RejectedError(`the field "${field}" names no table`)
    return { name, record }
  })
  const chosen = await spellings(catalog, new Set(items.map(({ value }) => value.name)))
  const tables = new Map<string, SinkRecord[]>()
  for (const { value } of items) {
    const name = chosen.get(value.name) ?? value.name
    if (!tables.get(name)?.push(value.record)) tables.set(name, [value.record])
  }
  return { tables, rejected }
}
