import { type Assignment, GroupMember } from '@picomq/client'
import { TransientError } from '@picomq/connector-sdk'
import type { Run } from '../running/run.js'
import { findTopic, sorted } from '../topics/client.js'
import type { Found } from './discovery.js'
import type { PartitionPump } from './partition-pump.js'
import { keyOf, type Place } from './place.js'

/** A pump's dealings with its group. */
export interface Seat {
  commit(position: string, signal: AbortSignal): Promise<void>
  /** Ends the pump if the group's position has gone back, as after a restore of the node. */
  confirm(signal: AbortSignal): Promise<void>
}

/** `position` is the committed one, or `beginning`. */
export type StartPump = (
  topic: Found,
  from: { place: Place; position: string },
  seat: Seat,
) => PartitionPump

const leaveTimeoutMs = 2000
/** No node is restored this quickly. */
const trustMs = 500

/**
 * A sink's seat in one consumer group, with a pump for each partition that it is given. A pump
 * outlives a rebalance that leaves its partition here, so a new topic costs the others nothing.
 */
export class GroupReader {
  readonly #run: Run
  readonly #group: string
  readonly #startPump: StartPump
  readonly #pumps = new Map<string, PartitionPump>()
  /** The pumps of deleted topics, until they have written what they hold. */
  readonly #retired = new Set<PartitionPump>()
  #subscribed = ''
  #member: Promise<GroupMember | undefined> = Promise.resolve(undefined)

  constructor(run: Run, group: string, startPump: StartPump) {
    this.#run = run
    this.#group = group
    this.#startPump = startPump
  }

  /** Joins again if these are not the topics that it reads already. */
  async follow(topics: readonly Found[]): Promise<void> {
    const subscribed = topics.map(({ id, partitions }) => `${id}:${partitions}`).join()
    if (subscribed === this.#subscribed) return
    this.#subscribed = subscribed
    const joining = this.#leave().then(() => (topics.length > 0 ? this.#join(topics) : undefined))
    this.#member = joining.catch(() => undefined)
    await joining
  }

  /** Ends the pumps of topics that are gone. */
  async retire(chosen: (place: Place) => boolean): Promise<void> {
    const pumps = [...this.#pumps.values()].filter(({ place }) => chosen(place))
    for (const pump of pumps) {
      this.#pumps.delete(keyOf(pump.place))
      this.#retired.add(pump)
      void pump.done.then(() => this.#retired.delete(pump))
    }
    await Promise.all(pumps.map((pump) => pump.retire()))
  }

  /** Ends some pumps without writing what they hold. */
  async #drop(chosen: (place: Place) => boolean): Promise<void> {
    const pumps = [...this.#pumps.values()].filter(({ place }) => chosen(place))
    for (const pump of pumps) {
      pump.abort()
      this.#pumps.delete(keyOf(pump.place))
    }
    await Promise.all(pumps.map(({ done }) => done))
  }

  /** Writes and commits what the pumps hold, unless the run aborts, and leaves the group. */
  async close(): Promise<void> {
    const { aborted } = this.#run
    const pumps = [...this.#pumps.values(), ...this.#retired]
    const abort = (): void => {
      for (const pump of pumps) pump.abort()
    }
    for (const pump of pumps) pump.finish()
    if (aborted.aborted) abort()
    aborted.addEventListener('abort', abort)
    await Promise.all(pumps.map(({ done }) => done))
    await this.#leave()
  }

  async #join(topics: readonly Found[]): Promise<GroupMember> {
    const run = this.#run
    const names = topics.map(({ name }) => name)
    // A fixed instance id lets a restart take over at once, and stops a second process.
    const instanceId = `picomq-connect-${run.plan.definition.key}`
    const options = { instanceId, clientId: 'pico-connectors', signal: run.aborted }
    const member = await run.persist(() => GroupMember.join(run.pico, this.#group, names, options))
    const byName = new Map(topics.map((topic) => [topic.name, topic]))
    const watch = async (): Promise<void> => {
      for await (const assignment of member.assignments()) await this.#take(assignment, byName)
    }
    watch().catch((error) => run.fail(sorted(error)))
    return member
  }

  async #leave(): Promise<void> {
    const member = await this.#member
    // If this fails, the next join takes the seat over, or its session runs out.
    await member?.leave({ signal: AbortSignal.timeout(leaveTimeoutMs) }).catch(() => {})
  }

  async #take(
    { partitions, signal }: Assignment,
    topics: ReadonlyMap<string, Found>,
  ): Promise<void> {
    const given = partitions.flatMap(({ topic: name, partition, position }) => {
      const topic = topics.get(name)
      return topic
        ? [{ topic, position, place: { topic: name, topicId: topic.id, partition } }]
        : []
    })
    const keys = new Set(given.map(({ place }) => keyOf(place)))
    const gone = await this.#deletedAmong((place) => !keys.has(keyOf(place)))
    await this.retire(({ topicId }) => gone.has(topicId))
    await this.#drop((place) => !keys.has(keyOf(place)))
    if (signal.aborted || this.#run.stopping.aborted) return
    for (const { topic, place, position } of given) {
      if (!this.#pumps.has(keyOf(place))) this.#start(topic, place, position)
    }
  }

  #start(topic: Found, place: Place, position: string): void {
    let committed = Number(position) || 0
    let knownAtMs = performance.now()
    const confirm = async (signal: AbortSignal): Promise<void> => {
      const askedAtMs = performance.now()
      const least = committed
      if (least === 0 || askedAtMs - knownAtMs < trustMs) return
      const stored = await this.#storedPosition(place, signal)
      if ((stored ?? 0) >= least) {
        knownAtMs = askedAtMs
        return
      }
      // A topic's positions are deleted with it, and discovery deals with that.
      const found = await findTopic(this.#run.pico, place.topic, signal, place.partition)
      if (found?.id !== place.topicId || signal.aborted) return
      this.#run.log.warn(`${place.topic} has gone back, so it is read again from ${stored ?? 0}`)
      pump.detach()
      void pump.done.then(() => {
        if (this.#pumps.get(keyOf(place)) !== pump || this.#run.stopping.aborted) return
        this.#start(topic, place, String(stored ?? 'beginning'))
      })
    }
    const commit = async (next: string, signal: AbortSignal): Promise<void> => {
      await confirm(signal)
      signal.throwIfAborted()
      const askedAtMs = performance.now()
      await this.#commit(place, next, signal)
      committed = Number(next)
      knownAtMs = askedAtMs
    }
    const pump = this.#startPump(topic, { place, position }, { commit, confirm })
    this.#pumps.set(keyOf(place), pump)
  }

  async #storedPosition(
    { topic, partition }: Place,
    signal: AbortSignal,
  ): Promise<number | undefined> {
    const path = `/_groups/${encodeURIComponent(this.#group)}/offsets`
    const query = { stream: `${topic}?partition=${partition}` }
    type Answer = { offsets: Record<string, { position: number }> }
    const { offsets } = await this.#run.pico.request<Answer>('GET', path, { query, signal })
    return Object.values(offsets)[0]?.position
  }

  /** The group may take a deleted topic away before discovery has noticed. */
  async #deletedAmong(chosen: (place: Place) => boolean): Promise<Set<string>> {
    const run = this.#run
    const gone = new Set<string>()
    for (const { place } of this.#pumps.values()) {
      if (!chosen(place) || gone.has(place.topicId)) continue
      const found = await run.persist(() => findTopic(run.pico, place.topic, run.aborted))
      if (found?.id !== place.topicId) gone.add(place.topicId)
    }
    return gone
  }

  async #commit({ topic, partition }: Place, position: string, signal: AbortSignal): Promise<void> {
    const member = await this.#member
    if (!member) throw new TransientError(`not yet a member of the group ${this.#group}`)
    await member.commit([{ topic, partition, position }], { signal })
  }
}
