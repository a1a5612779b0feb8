// `write_mode = "mirror"` for a target that keeps a document for each row.
import { createHash } from 'node:crypto'
import { changesOf } from './changes.js'
import type { Rejection, Sink } from './connector.js'
import { FatalError, RejectedError } from './errors.js'
import { type JsonObject, stringifyJson } from './json.js'
import { withOwnFields } from './metadata.js'
import { choice } from './setting.js'

export const writeMode = choice(['append', 'mirror']).describe(
  'A document per record, or [one per row of a table](migrate.md#into-a-search-index-or-mongodb)',
)

export interface RowDocument {
  readonly id: string
  /** The row's columns, and `pico_partition`. */
  readonly fields: JsonObject
  /** The fields that it lacks keep their values. Otherwise it replaces the document. */
  readonly partial: boolean
}

/** After a transient error the same calls are made again. None gets an empty list. */
export interface DocumentMirror {
  /** Deletes the documents of one `pico_partition`, or all. */
  truncate(partition: number | undefined): Promise<void>
  delete(ids: readonly string[]): Promise<void>
  /** Resolves to those that were refused, each with its place in the list as `offset`. */
  upsert(documents: readonly RowDocument[]): Promise<readonly Rejection[]>
}

/** A plain key of one column is its own id. Any other is hashed, which every target takes. */
function idOf(key: JsonObject): string {
  const values = Object.values(key)
  const whole = values.length === 1 ? values[0] : key
  const text = typeof whole === 'string' ? whole : stringifyJson(whole)
  if (/^[A-Za-z0-9-][\w-]{0,199}$/.test(text)) return text
  return `_${createHash('sha256').update(text).digest('hex')}`
}

/** Gives the `write` that keeps the destination `name` in step. A row that it refuses is fatal. */
export function mirroring(name: string, target: DocumentMirror): Sink['write'] {
  let origin: string | undefined
  return async (batch) => {
    const { table, truncatedAmong, deletes, upserts } = changesOf(batch)
    origin ??= table
    if (origin !== table) {
      throw new FatalError(`"${name}" would mix ${origin} and ${table}; put {topic} in its name`)
    }
    // Each partition brings a truncation at its own pace, so it may delete only its own rows.
    const own = { pico_partition: batch.partition }
    const documents = upserts.map(({ key, row, partial }) => ({
      id: idOf(key),
      fields: withOwnFields(row, own),
      partial,
    }))
    try {
      if (truncatedAmong) await target.truncate(truncatedAmong > 1 ? batch.partition : undefined)
      if (deletes.length > 0) await target.delete(deletes.map(idOf))
      const [refused] = documents.length > 0 ? await target.upsert(documents) : []
      if (!refused) return []
      throw new RejectedError(
        `the row ${stringifyJson(upserts[Number(refused.offset)]?.key)}: ${refused.reason}`,
      )
    } catch (cause) {
      if (!(cause instanceof RejectedError)) throw cause
      throw new FatalError(`cannot mirror ${table} into "${name}": ${cause.message}`, { cause })
    }
  }
}

/** The values as what `chunks` and `writeHalving` take, numbered by their place. */
export function numbered<Value>(values: readonly Value[]): { offset: bigint; value: Value }[] {
  return values.map((value, at) => ({ offset: BigInt(at), value }))
}
