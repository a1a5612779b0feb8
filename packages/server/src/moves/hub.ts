import { type Clock, hasCode, type Logger, PicoError, sleep } from '@picomq/common'
import {
  hasCommit,
  type IncarnationRow,
  lastMove,
  type Metadata,
  runningIncarnations,
} from '@picomq/metadata'
import type { MovesAnswer, MovesQuestion, StreamName, WatchedChange } from '../api/moves.js'
import { KeyedLocks } from '../util/keyed-locks.js'
import { runPeriodically } from '../util/periodic.js'
import { Recent } from '../util/recent.js'
import { withDeadline } from '../util/waiting.js'
import { type RowPlace, writerKey } from './cursor.js'
import type { Chapter, History } from './history.js'
import { NameIndex } from './name-index.js'
import { movesIn } from './slot-log.js'
import { Source } from './source.js'

/** Between two questions to another node, so that a busy one answers in batches. */
const askGapMs = 10
const retryMs = 250
/** A node that takes longer is left out of "now", so its recent records may be told as new. */
const freshWaitMs = 2000

export interface HubHost {
  readonly clock: Clock
  readonly logger: Logger
  readonly metadata: Metadata
  readonly history: History
  readonly incarnation: string
  ask(
    node: IncarnationRow,
    question: Pick<MovesQuestion, 'afterSlot' | 'wait'>,
    signal: AbortSignal,
  ): Promise<MovesAnswer>
}

/** Where a change stands: in a row, in a slot of an incarnation, or in both. */
export type Listener = (change: WatchedChange, key: string | undefined, slot: number) => void

/**
 * Puts all that happens in the cluster in one order, for as long as this node has a watcher. The
 * rows of `moves` are the record. Each node's unflushed moves run ahead of them, and slots tell
 * which of those a row repeats.
 */
export class Hub {
  readonly listeners = new NameIndex<Listener>()
  /** By `writerKey`. */
  readonly sources = new Map<string, Source>()
  readonly #host: HubHost
  readonly #stop = new AbortController()
  readonly #locks = new KeyedLocks()
  /** A topic's owner may append for a moment after its deletion has been told. */
  readonly #deleted = new Recent<string, true>(10_000)
  #reviewDue = true
  #started = false
  row: RowPlace = { id: 0, mark: '' }

  constructor(host: HubHost) {
    const { signal } = this.#stop
    this.#host = host
    const unlisten = host.metadata.onChange(({ kind }) => {
      if (kind === 'nodes' || kind === 'missed') this.#reviewDue = true
      else if (kind !== 'moves') return
      this.#catchUp().catch(() => {})
    })
    signal.addEventListener('abort', unlisten)
    void runPeriodically({ ...host, signal }, 'following the cluster', retryMs, async () => {
      if (this.#reviewDue) await this.#catchUp()
    })
  }

  get stopped(): AbortSignal {
    return this.#stop.signal
  }

  stop(): void {
    this.#stop.abort()
    for (const source of this.sources.values()) source.following.abort()
  }

  isDeleted(topicId: string): boolean {
    return this.#deleted.get(topicId) === true
  }

  /** Resolves once all that was acknowledged before the call has been told, by nodes that answer. */
  refresh(): Promise<void> {
    const { clock } = this.#host
    return this.#locks.share('refresh', async () => {
      await this.#catchUp()
      const drain = async (source: Source): Promise<void> => {
        for (let pages = 0; pages < 100 && (await this.#ask(source, false)); ) pages++
      }
      const able = [...this.sources.values()].filter(({ node, failing }) => node && !failing)
      const late = (): Error => new Error('late')
      const asked = Promise.allSettled(able.map(drain))
      await withDeadline(clock, asked, { timeoutMs: freshWaitMs, late }).catch(() => {})
    })
  }

  /** Reads the new rows, and who is running if that may have changed. */
  #catchUp(): Promise<void> {
    const { metadata, history } = this.#host
    return this.#locks.share('rows', async () => {
      const review = this.#reviewDue
      this.#reviewDue = false
      try {
        if (!this.#started) this.row = await metadata.read(lastMove)
        this.#started = true
        // Before the rows, so that an incarnation that has ended has all of its own among them.
        const running = review ? await metadata.peek(runningIncarnations) : undefined
        const slotOf = (key: string): number => this.sources.get(key)?.slot ?? -1
        for (let more = true; more && !this.stopped.aborted; ) {
          const read = await history.read({ after: this.row.id, slotOf })
          for (const chapter of read.chapters) this.#takeChapter(chapter)
          more = read.more
        }
        if (running && !this.stopped.aborted) this.#follow(running)
      } catch (error) {
        this.#reviewDue = true
        if (hasCode(error, 'cursor_expired')) this.stop()
        throw error
      }
    })
  }

  #takeChapter({ id, mark, flush, changes }: Chapter): void {
    const source = flush && this.#sourceOf(flush.key)
    for (const change of changes) {
      if (change.kind === 'deleted') this.#deleted.set(change.topicId, true)
      const slot = 'slot' in change ? change.slot : 0
      if (source && slot <= source.slot) continue
      if ('slot' in change) source?.noteEnd(change)
      this.#tell(change, flush?.key, slot)
    }
    this.row = { id, mark }
    if (!flush || !source) return
    source.slot = Math.max(source.slot, flush.lastSlot)
    source.log.dropThrough(flush.lastSlot)
  }

  #follow(running: readonly IncarnationRow[]): void {
    const keys = new Set(running.map(({ id }) => writerKey(id)))
    for (const [key, source] of this.sources) {
      if (keys.has(key)) continue
      source.following.abort()
      this.sources.delete(key)
    }
    for (const node of running) {
      const source = this.#sourceOf(writerKey(node.id))
      if (source.node) continue
      source.node = node
      const schedule = { ...this.#host, signal: source.following.signal }
      void runPeriodically(schedule, `following node ${node.nodeId}`, retryMs, async () => {
        while (!schedule.signal.aborted) {
          await this.#ask(source, source.openings !== undefined && !source.failing)
          if (node.id !== this.#host.incarnation) await sleep(schedule.clock, askGapMs)
        }
      })
    }
  }

  /** Gives whether the node has more to say. */
  async #ask(source: Source, wait: boolean): Promise<boolean> {
    const node = source.node as IncarnationRow
    const { signal } = source.following
    const answer = await this.#host
      .ask(node, { afterSlot: source.slot, wait }, signal)
      .catch((error) => {
        source.failing = true
        throw error
      })
    source.failing = false
    const { openings, watermark } = answer
    if (openings > (source.openings ?? -1) || watermark > source.slot + 1) {
      await this.#requireSameDatabase(node, answer)
      await this.#catchUp()
    }
    if (signal.aborted) return false

    const key = writerKey(node.id)
    const toldSlot = source.slot
    movesIn(answer, node.nodeId).forEach((move, at) => {
      source.noteEnd(move)
      if (move.slot <= toldSlot) return
      source.log.push(answer.streams[at] as StreamName, move.slot, move.from, move.to, move.closed)
      this.#tell(move, key, move.slot)
    })
    source.slot = Math.max(toldSlot, source.log.lastSlot, watermark - 1)
    source.openings = Math.max(openings, source.openings ?? 0)
    source.heard ||= !answer.more
    if (watermark > source.watermark) this.#trimEnds(source, node, answer).catch(() => {})
    return answer.more
  }

  /** A walk takes flushed ends from the rows, so they are kept until this database has those. */
  #trimEnds(source: Source, node: IncarnationRow, answer: MovesAnswer): Promise<void> {
    return this.#locks.share(node.id, async () => {
      await this.#requireSameDatabase(node, answer)
      source.trimEnds(answer.watermark)
    })
  }

  /** While Postgres has two primaries, the rows of what a node has flushed may be in the other one. */
  async #requireSameDatabase({ nodeId }: IncarnationRow, { restsOn }: MovesAnswer): Promise<void> {
    if (!restsOn || (await this.#host.metadata.peek((tables) => hasCommit(tables, restsOn)))) return
    throw new PicoError('unavailable', `node ${nodeId} has commits that this database lacks`)
  }

  #tell(change: WatchedChange, key: string | undefined, slot: number): void {
    if (change.kind === 'moved' && this.isDeleted(change.topicId)) return
    this.listeners.visit(change.topic, (listener) => listener(change, key, slot))
  }

  #sourceOf(key: string): Source {
    const source = this.sources.get(key) ?? new Source()
    this.sources.set(key, source)
    return source
  }
}
