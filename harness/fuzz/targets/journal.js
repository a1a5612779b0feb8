import { gunzipSync, gzipSync } from 'node:zlib'
import { JournalStore } from '../../../packages/server/dist/journal/journal-store.js'
import { checkJournal } from '../../../packages/server/dist/journal/read-back.js'
import { MemoryStore } from '../../../s3stream/dist/stores/memory-store.js'
import { unlessRefused } from '../refusals.js'

/** An input is the text of these objects, with a zero byte between them. */
const keys = ['snapshots/1-1-a', 'snapshot-parts/1-a-0', 'journal/1', 'journal/3']

export async function seeds() {
  const texts = []
  const keep = async (_key, parts) => void texts.push(Buffer.concat(parts))
  const journal = new JournalStore({ put: keep, create: keep })
  const snapshot = { id: 'a', position: 1, mark: 'm1', bytes: 2, from: 1, parts: 1, rows: 0 }
  await journal.putSnapshot(snapshot)
  await journal.putPart(snapshot, 0, [gzipSync('[]\n')])
  await journal.create({ first: 1, after: '', marks: ['m1', 'm2'], bytes: 4, lines: ['[]', '[]'] })
  await journal.create({ first: 3, after: 'm2', marks: ['m3'], bytes: 6, lines: ['[]'] })
  return [texts.map((bytes) => gunzipSync(bytes)).join('\0')]
}

/** A journal is read to its end, or else is called damaged or too new. */
export async function fuzz(data) {
  const store = new MemoryStore()
  for (const [at, text] of data.toString('latin1').split('\0', keys.length).entries()) {
    const bytes = Buffer.from(text, 'latin1')
    // One that starts like gzip goes in as it is.
    store.objects.set(keys[at], bytes[0] === 0x1f ? bytes : gzipSync(bytes, { level: 0 }))
  }
  const journal = new JournalStore(store)
  await unlessRefused(['durability', 'conflict'], async () =>
    checkJournal(journal, await journal.newestSnapshot()),
  )
}
