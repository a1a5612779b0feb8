import { type Clock, hasCode, type Logger, PicoError, sleep } from '@picomq/common'
import {
  type HeadRow,
  type MetadataBackend,
  type Published,
  type RestoreState,
  type RestoreStep,
  readCounter,
  type Write,
} from '@picomq/metadata'
import { endOf, type JournalObject, type JournalStore, type Snapshot } from './journal-store.js'
import { checkJournal, Hole, readObjects, readParts } from './read-back.js'
import { writeParts } from './snapshots.js'

const stepBytes = 2 ** 20
const progressGapMs = 2000
const contendedDelayMs = 500
// More commits, and more ids of each kind, than the lost part of a journal can have used.
const lostCommitsMax = 1e9
const lostIdsMax = [
  ['streamId', 1e9],
  ['producerId', 1e9],
  ['schemaId', 1e6],
] as const

/** Whatever ran on the database that wrote the journal is taken over from, alive or not. */
const fenceAll: Write = ['update', 'incarnations', { state: 'live' }, { state: 'fenced' }]

export interface RestoreHost {
  readonly backend: MetadataBackend
  readonly journal: JournalStore
  readonly clock: Clock
  readonly logger: Logger
  readonly newId: () => string
  readonly acceptLoss: boolean
}

/** Another node has moved the same database on. */
class Overtaken extends Error {}

/**
 * Brings a database up to the end of the journal, and takes the bucket from any other. Each step is
 * one commit that records how far it has come, so it can be killed, or run on several nodes at once.
 * It may return before the end, so compare the two again.
 */
export class Restore {
  readonly #host: RestoreHost
  #head: HeadRow
  #reportedAtMs: number

  constructor(host: RestoreHost, head: HeadRow) {
    this.#host = host
    this.#head = head
    this.#reportedAtMs = host.clock.monotonic()
  }

  async run(snapshot: Snapshot): Promise<void> {
    const { clock } = this.#host
    try {
      if (!(await this.#catchUp(snapshot))) {
        await this.#load(snapshot)
        await this.#replay().catch((error) => this.#passHole(error, snapshot))
      }
    } catch (error) {
      if (error instanceof Overtaken) return sleep(clock, contendedDelayMs)
      // What looks like damage may be the collection that followed a newer snapshot.
      if (!hasCode(error, 'durability') || (await this.#isNewest(snapshot))) throw error
    }
  }

  /** Begins the journal again from the rows as they are, beyond every key up to `lastKey`. */
  async rebase(lastKey: number): Promise<void> {
    const { backend, journal, newId } = this.#host
    const start = {
      position: Math.max(lastKey, this.#head.position) + lostCommitsMax,
      mark: newId(),
    }
    const published = { ...start, bytes: this.#head.bytes, first: 0 }
    const to = { ...this.#head, ...start, published, restore: null }
    // First the snapshot: cut short after it, the database is merely behind.
    await journal.putSnapshot(
      await writeParts(
        this.#host,
        (work) => backend.read(work),
        () => to,
      ),
    )
    await this.#step({ to }).catch((error) => error instanceof Overtaken || Promise.reject(error))
  }

  /** Gives false if the database is too old for the journal alone, or has parted from it. */
  async #catchUp(snapshot: Snapshot): Promise<boolean> {
    const { position, published, restore } = this.#head
    if (position === 0 || restore?.snapshot || published.position + 1 < snapshot.from) return false
    try {
      await this.#replay()
      return true
    } catch (error) {
      if (error instanceof Hole) return false
      throw error
    }
  }

  async #load(snapshot: Snapshot): Promise<void> {
    const { backend, journal, acceptLoss } = this.#host
    const at = (part: number): HeadRow => this.#restoring({ snapshot: snapshot.id, part })
    if (this.#head.restore?.snapshot !== snapshot.id) {
      // The rows that are there may be the best that is left, so they go only for a whole journal.
      if (await backend.read(({ nodes }) => nodes.find({}))) {
        await checkJournal(journal, snapshot).catch((error) => {
          if (!(error instanceof Hole && acceptLoss)) throw refusalFor(error)
        })
      }
      await this.#step({ to: at(-1) })
    }
    while (this.#head.restore?.part === -1) await this.#step({ to: at(0), emptyFirst: true })

    let part = this.#head.restore?.part ?? 0
    for await (const lines of readParts(journal, snapshot, part)) {
      await this.#step({ to: at(++part), lines })
      this.#report('loading the snapshot', { part, of: snapshot.parts })
    }
    const { position, mark, bytes, from } = snapshot
    const published = { position: from - 1, mark: '', bytes: 0, first: 0 }
    const loaded = this.#restoring({ snapshot: null, part: 0 })
    await this.#step({ to: { ...loaded, position, mark, bytes, awaited: 0, published } })
  }

  /** Ends with a commit of its own in the journal, after which no other database can add one. */
  async #replay(): Promise<void> {
    const { journal } = this.#host
    const { restore } = this.#restoring({ snapshot: null, part: 0 })
    for (;;) {
      const from = this.#head.published.position + 1
      if ((await journal.collectedBelow()) > from) return
      const objects = readObjects(journal, { from, start: this.#head })
      for await (const { end, lines } of inSteps(objects, restore.mark)) {
        const { position, mark, bytes } = end
        const ended = mark === restore.mark
        const to = { ...this.#head, position, mark, bytes, published: end }
        await this.#step({ to: { ...to, restore: ended ? null : restore }, lines })
        if (ended) return
        this.#report('replaying the journal', { commit: position })
      }
      // Every node that restores this database must use the same mark.
      if (!this.#head.restore) {
        await this.#step({ to: { ...this.#head, restore } })
        continue
      }
      const { position, mark, bytes } = this.#head
      const line = JSON.stringify([fenceAll])
      const last = { after: mark, marks: [restore.mark], bytes: bytes + line.length, lines: [line] }
      await journal.create({ first: position + 1, ...last })
    }
  }

  async #passHole(error: unknown, snapshot: Snapshot): Promise<void> {
    const { backend, logger, acceptLoss } = this.#host
    const stable = await this.#isNewest(snapshot)
    if (!(error instanceof Hole && acceptLoss && stable)) throw refusalFor(error)
    logger.warn(
      `${error.message}. Whatever was committed after ${this.#head.position} is lost, as --accept-loss allows. Run "pico admin verify" to find records whose objects have since been deleted`,
    )
    // Clients, WAL slots and data objects may hold ids that the lost commits gave out.
    const raised = lostIdsMax.map(async ([name, most]): Promise<Write[]> => {
      const value = most + (await backend.read((tables) => readCounter(tables, name)))
      return [
        ['delete', 'counters', { name }],
        ['insert', 'counters', { name, value }],
      ]
    })
    const writes = [fenceAll, ...(await Promise.all(raised)).flat()]
    await this.#step({ to: this.#head, lines: [JSON.stringify(writes)] })
    await this.rebase(error.lastKey)
  }

  async #isNewest({ id }: Snapshot): Promise<boolean> {
    return ((await this.#host.journal.newestSnapshot())?.id ?? id) === id
  }

  #restoring(state: Omit<RestoreState, 'mark'>): HeadRow & { restore: RestoreState } {
    const mark = this.#head.restore?.mark ?? this.#host.newId()
    return { ...this.#head, restore: { ...state, mark } }
  }

  async #step(step: Omit<RestoreStep, 'from'>): Promise<void> {
    const { outcomes, head } = await this.#host.backend.commit({
      restore: { ...step, from: this.#head },
    })
    if (!(outcomes[0]?.ok && outcomes[0].value)) throw new Overtaken()
    this.#head = head
  }

  #report(doing: string, fields: Record<string, number>): void {
    const { clock, logger } = this.#host
    if (clock.monotonic() - this.#reportedAtMs < progressGapMs) return
    this.#reportedAtMs = clock.monotonic()
    logger.info(`restoring the metadata: ${doing}`, fields)
  }
}

/** Joins small objects, since each step costs a commit. A step ends at the commit `lastMark`. */
async function* inSteps(
  objects: AsyncIterable<JournalObject>,
  lastMark: string,
): AsyncGenerator<{ end: Published; lines: string[] }> {
  let step: { end: Published; lines: string[]; bytesBefore: number } | undefined
  try {
    for await (const object of objects) {
      const end = endOf(object)
      step ??= { end, lines: [], bytesBefore: end.bytes }
      step.end = end
      step.lines.push(...object.lines)
      if (end.mark !== lastMark && end.bytes - step.bytesBefore < stepBytes) continue
      yield step
      step = undefined
    }
  } catch (error) {
    // All that comes before a hole is still restored.
    if (step) yield step
    throw error
  }
  if (step) yield step
}

function refusalFor(error: unknown): unknown {
  if (!(error instanceof Hole)) return error
  const advice = 'Put it back, or start once with --accept-loss to restore only what came before it'
  return new PicoError('durability', `${error.message}. ${advice}`, { cause: error })
}
