import { type Logger, PicoError } from '@picomq/common'
import { type Metadata, readCounter } from '@picomq/metadata'
import type { ObjectStore } from '@picomq/s3stream'

// A bucket with no journal cannot bring a database up to date, but can tell that one is old:
//   positions/<n>    empty: something was deleted when the database had made n commits
const notesFolder = 'positions/'

/** Refuses to build the first snapshot from a backup that the bucket has moved on from. */
export async function requireNoRollback(
  { store, metadata, logger }: { store: ObjectStore; metadata: Metadata; logger: Logger },
  { allowMetadataRollback }: { allowMetadataRollback: boolean },
): Promise<void> {
  const notes = (await store.list(notesFolder)).filter((name) => /^\d+$/.test(name))
  const noted = notes.reduce((newest, name) => Math.max(newest, Number(name)), 0)
  const position = await metadata.read((tables) => readCounter(tables, 'formerLogPosition'))
  if (position >= noted) return

  const fault = `the metadata database is older than ${store.location}: its log ends at ${position}, and the bucket has seen ${noted}`
  if (!allowMetadataRollback) {
    throw new PicoError(
      'conflict',
      `${fault}. Restore a newer one, or start once with --allow-metadata-rollback to accept losing what was written since`,
    )
  }
  logger.warn(
    `${fault}. Topics, settings and records from its last ${noted - position} or more commits are lost, and their offsets will be used again. Run "pico admin verify" to find records whose objects have since been deleted`,
  )
  await metadata.execute('acceptRollback', { position: noted })
}

export async function dropNotes(store: ObjectStore): Promise<void> {
  await store.delete((await store.list(notesFolder)).map((name) => notesFolder + name))
}
