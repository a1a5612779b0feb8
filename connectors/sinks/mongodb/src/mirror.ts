import {
  type DocumentMirror,
  numbered,
  type Retrying,
  withOwnFields,
  writeEncoded,
} from '@picomq/connector-sdk'
import type { AnyBulkWriteOperation, Collection, Document } from 'mongodb'
import { bsonOf } from './document.js'
import { fail, unordered } from './failures.js'

type Stored = Document & { _id: string }

export function mirrorOf(
  collection: Collection<Stored>,
  count: number,
  retry: Retrying,
): DocumentMirror {
  const deleteAll = (filter: Document): Promise<void> =>
    retry(async () => void (await collection.deleteMany(filter).catch(fail)))
  return {
    truncate: (partition) =>
      deleteAll(partition === undefined ? {} : { pico_partition: partition }),
    delete: (ids) => deleteAll({ _id: { $in: ids } }),
    upsert(documents) {
      const operations = documents.map(({ id, fields, partial }): AnyBulkWriteOperation<Stored> => {
        // In a pipeline's literal, a column's name may have a dot or start with `$`.
        const row = { $literal: bsonOf(withOwnFields(fields, { _id: id }), 0) }
        const update = [{ $replaceWith: partial ? { $mergeObjects: ['$$ROOT', row] } : row }]
        return { updateOne: { filter: { _id: id }, update, upsert: true } }
      })
      return writeEncoded(numbered(operations), {
        count,
        send: unordered(retry, (updates, options) => collection.bulkWrite(updates, options)),
      })
    },
  }
}
