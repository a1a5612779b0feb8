import { type Grant, matchesAny } from '@picomq/auth'
import { type Clock, PicoError, sleep } from '@picomq/common'
import type { Metadata } from '@picomq/metadata'
import type { WatchBatch, WatchedChange, Watcher, WatchRequest } from '../api/moves.js'
import { Recent } from '../util/recent.js'
import { formatCursor, type Place } from './cursor.js'
import type { History } from './history.js'
import type { Hub, Listener } from './hub.js'
import { movesIn } from './slot-log.js'
import { isBehind, takeStep } from './walk.js'

/** A watcher that falls further behind leaves the hub, and catches up from its cursor. */
const queuedMax = 2048
const walkRetryMs = 200

export interface WatcherHost {
  readonly clock: Clock
  readonly metadata: Metadata
  readonly history: History
  readonly hub: Hub
  readonly onClose: () => void
}

/** One caller's place in what has happened. Its request holds absolute names. */
export class HubWatcher implements Watcher {
  readonly #host: WatcherHost
  readonly #request: WatchRequest
  readonly #grant: Pick<Grant, 'relative'>
  readonly #place: Place
  /** Where the streams that were told last end, so that two ways of hearing of a move tell it once. */
  readonly #told = new Recent<number, number>(queuedMax)
  readonly #created = new Recent<string, true>(queuedMax)
  /** While it catches up, a topic's close waits for records that were flushed after it. */
  #closes: WatchedChange[] = []
  #queue: WatchedChange[] = []
  #leave: (() => void) | undefined
  #closed = false
  cursor = ''

  constructor(
    host: WatcherHost,
    request: WatchRequest,
    grant: Pick<Grant, 'relative'>,
    place: Place,
  ) {
    this.#host = host
    this.#request = request
    this.#grant = grant
    this.#place = place
    this.#noteCursor()
    host.hub.stopped.addEventListener('abort', request.onNews)
  }

  get walking(): boolean {
    return this.#place.walk !== undefined
  }

  get caughtUp(): boolean {
    return this.#leave !== undefined && !this.walking
  }

  async next(): Promise<WatchBatch> {
    if (this.#closed || this.#host.hub.stopped.aborted)
      throw new PicoError('unavailable', 'the watch has ended; resume it from its cursor')
    let changes = this.#wanted(this.#leave ? this.#takeQueue() : await this.#catchUp())
    if (!this.#leave) {
      this.#closes = this.#closes.concat(changes.filter(({ kind }) => kind === 'closed'))
      changes = changes.filter(({ kind }) => kind !== 'closed')
    }
    if (this.#leave || this.#closes.length > queuedMax)
      changes = changes.concat(this.#closes.splice(0))
    if (this.#leave && this.#place.walk) changes = changes.concat(await this.#walkOn())
    if (this.#closes.length === 0) this.#noteCursor()
    const upToDate = this.caughtUp && this.#queue.length === 0
    return { changes: this.#merge(changes), upToDate }
  }

  close(): void {
    if (this.#closed) return
    this.#closed = true
    this.#detach()
    this.#host.hub.stopped.removeEventListener('abort', this.#request.onNews)
    this.#host.onClose()
  }

  readonly #listener: Listener = (change, key, slot) => {
    // A cursor from another node may be ahead of this one's hub.
    if (key !== undefined && slot <= this.#slotOf(key)) return
    if (this.#queue.push(change) === 1) this.#request.onNews()
    else if (this.#queue.length > queuedMax) this.#detach()
  }

  readonly #slotOf = (key: string): number => this.#place.slots.get(key) ?? -1

  #detach(): void {
    this.#leave?.()
    this.#leave = undefined
    this.#queue = []
  }

  #takeQueue(): WatchedChange[] {
    const { row, sources } = this.#host.hub
    const { slots } = this.#place
    this.#place.row = row
    for (const key of slots.keys()) if (!sources.has(key)) slots.delete(key)
    for (const [key, { slot }] of sources) slots.set(key, Math.max(slot, this.#slotOf(key)))
    return this.#queue.splice(0)
  }

  /** First the rows, then what the hub has beyond them, and then it joins the hub with no gap. */
  async #catchUp(): Promise<WatchedChange[]> {
    const { hub, history } = this.#host
    const { names } = this.#request
    const place = this.#place
    if (place.row.id < hub.row.id) {
      const reading = { after: place.row.id, through: hub.row.id, slotOf: this.#slotOf, names }
      const { chapters } = await history.read(reading)
      for (const { id, mark, flush } of chapters) {
        place.row = { id, mark }
        if (flush) place.slots.set(flush.key, Math.max(flush.lastSlot, this.#slotOf(flush.key)))
      }
      return chapters.flatMap(({ changes }) => changes)
    }
    const pages = [...hub.sources].map(([key, { log, node }]) => {
      const moves = movesIn(log.after(this.#slotOf(key), queuedMax), node?.nodeId)
      place.slots.set(key, moves.at(-1)?.slot ?? this.#slotOf(key))
      return moves
    })
    if (pages.every(({ length }) => length <= queuedMax) && !this.#closed) {
      this.#leave = hub.listeners.add(names, this.#listener)
      this.#takeQueue()
    }
    return pages.flat().filter(({ topicId }) => !hub.isDeleted(topicId))
  }

  /** To be called with the queue just taken, since changes ahead of the walk were dropped from it. */
  async #walkOn(): Promise<WatchedChange[]> {
    const { hub, metadata, clock } = this.#host
    const { names, reads } = this.#request
    const { walk } = this.#place
    if (!walk) return []
    const sources = [...hub.sources]
    const ends = new Map(sources.filter(([, it]) => it.heard).map(([key, it]) => [key, it.ends]))
    // A cursor from another node may cover slots whose streams this database shows no owner for.
    const lags = sources.some(([key, { node, slot }]) => node && slot < this.#slotOf(key))
    const step = lags
      ? { changes: [], walk }
      : await metadata.read((tables) =>
          takeStep(tables, { names, walk, ends, reads, nowMs: clock.now() }),
        )
    if (step.walk === walk) await sleep(clock, walkRetryMs)
    this.#place.walk = step.walk
    return step.changes
  }

  #wanted(changes: WatchedChange[]): WatchedChange[] {
    const { walk } = this.#place
    return changes.filter(
      (change) =>
        matchesAny(this.#request.names, change.topic) && (!walk || isBehind(walk, change)),
    )
  }

  /** Leaves one move for each stream, less what has been told, under the names that the caller knows. */
  #merge(changes: readonly WatchedChange[]): WatchedChange[] {
    const merged: WatchedChange[] = []
    const moves = new Map<number, { to: number; closed: boolean }>()
    for (const change of changes) {
      const { topicId } = change
      const topic = this.#grant.relative('topic', change.topic)
      if (change.kind !== 'moved') {
        if (change.kind === 'created' && this.#created.get(topicId)) continue
        if (change.kind === 'created') this.#created.set(topicId, true)
        merged.push({ kind: change.kind, topic, topicId })
        continue
      }
      const told = this.#told.get(change.streamId)
      const { streamId, partition, closed, nodeId } = change
      const from = told ?? change.from
      const to = Math.max(from, change.to)
      this.#told.set(streamId, closed ? Infinity : to)
      if (from === Infinity || (to === from && !closed)) continue
      const earlier = moves.get(streamId)
      if (earlier) Object.assign(earlier, { to, closed })
      else {
        const move = {
          kind: change.kind,
          streamId,
          topic,
          topicId,
          partition,
          from,
          to,
          closed,
          nodeId,
        }
        moves.set(streamId, move)
        merged.push(move)
      }
    }
    return merged
  }

  #noteCursor(): void {
    const { row, slots, walk } = this.#place
    const seen = walk?.[0] ? this.#grant.relative('topic', walk[0]) : ''
    this.cursor = formatCursor({ row, slots, walk: walk && [seen, walk[1], walk[2], walk[3]] })
  }
}
