import { type Database, type HeadRow, hasCommit, type Published, readHead } from '@picomq/metadata'
import { endOf, type JournalStore, type Snapshot } from './journal-store.js'

/** How a database compares with the journal in a bucket. */
export type Standing = { readonly head: HeadRow; readonly snapshot: Snapshot | undefined } & (
  | { readonly is: 'current'; readonly published: Published }
  /** `behind`: the bucket has commits that the database lacks. `ahead`: it has lost published ones. */
  | { readonly is: 'behind' | 'ahead'; readonly reason: string }
)

/** It changes nothing, and reads only the end of the journal. Nodes may be running. */
export async function compare(read: Database['read'], journal: JournalStore): Promise<Standing> {
  for (;;) {
    // Each object is read before the database is asked about it, which by then has its commits.
    const snapshot = await journal.newestSnapshot()
    const standing = await walk(read, journal, snapshot)
    // Objects may have been collected under the walk.
    if ((await journal.collectedBelow()) <= (snapshot?.from ?? 0)) return standing
  }
}

async function walk(
  read: Database['read'],
  journal: JournalStore,
  snapshot: Snapshot | undefined,
): Promise<Standing> {
  const head = await read(readHead)
  const noted = head.published
  const verdict = (is: 'behind' | 'ahead', reason: string): Standing => ({
    head,
    snapshot,
    is,
    reason,
  })
  const lacks = (position: number): Standing =>
    verdict(
      'behind',
      position > head.position
        ? `it ends at commit ${head.position}, and the bucket has reached ${position}`
        : `the bucket has another commit ${position}`,
    )
  const missing = (key: number): Standing => verdict('ahead', `${journal.nameOf(key)} is missing`)

  if (head.restore) return verdict('behind', 'a restore of it is not finished')
  if (snapshot && snapshot.position >= noted.position) {
    const known =
      snapshot.from <= noted.position + 1 && (await read((it) => hasCommit(it, snapshot)))
    if (!known) return lacks(snapshot.position)
  }

  let published = noted
  let next = noted.first >= (snapshot?.from ?? 1) ? noted.first : noted.position + 1
  while (published.position <= head.position) {
    let object = await journal.read(next)
    if (!object) {
      const lastKey = (await journal.list(next)).at(-1)
      if (lastKey === undefined) break
      // A running node may have created it since. If not, this is a hole, and not the end.
      object = await journal.read(next)
      if (!object) return lastKey > head.position ? lacks(lastKey) : missing(next)
    }
    published = endOf(object)
    if (next <= noted.position && published.mark !== noted.mark)
      return verdict('ahead', `${journal.nameOf(next)} was written from another database`)
    if (next > noted.position && !(await read((tables) => hasCommit(tables, published))))
      return lacks(published.position)
    next = published.position + 1
  }
  if (next <= noted.position) return missing(next)
  return { head, snapshot, is: 'current', published }
}
