import { type Assignment, GroupMember } from '@picomq/client'
import { TransientError } from '@picomq/connector-sdk'
import type { Run } from '../running/run.js'
import { findTopic, sorted } from '../topics/client.js'
import type { Found } from './discovery.js'
import type { PartitionPump } from './partition-pump.js'
import { keyOf, type Place } from './place.js'

export type Commit = (position: string, signal: AbortSignal) => Promise<void>

/** `position` is the committed one, or `beginning`. */
export type StartPump = (
  topic: Found,
  from: { place: Place; position: string },
  commit: Commit,
) => PartitionPump

const leaveTimeoutMs = 2000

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
  /** What each pump had committed when the last assignment ended. */
  #committed = new Map<string, number>()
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
    // A position that has gone back means a restored node, whose records from there on are new.
    const kept = given.filter(
      ({ place, position }) => (Number(position) || 0) >= (this.#committed.get(keyOf(place)) ?? 0),
    )
    const keys = new Set(kept.map(({ place }) => keyOf(place)))
    const gone = await this.#deletedAmong((place) => !keys.has(keyOf(place)))
    await this.retire(({ topicId }) => gone.has(topicId))
    await this.#drop((place) => !keys.has(keyOf(place)))
    signal.addEventListener('abort', () => {
      this.#committed = new Map([...this.#pumps].map(([key, pump]) => [key, pump.committed]))
    })
    if (signal.aborted || this.#run.stopping.aborted) return
    for (const { topic, place, position } of given) {
      if (this.#pumps.has(keyOf(place))) continue
      const commit: Commit = (next, until) => this.#commit(place, next, until)
      this.#pumps.set(keyOf(place), this.#startPump(topic, { place, position }, commit))
    }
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
