import { parsePartitionName } from '@picomq/protocol'
import { ClientError } from '../errors.js'
import { exactOffsetOf } from '../inputs.js'
import type { CallOptions } from '../options.js'
import { GroupCalls, type GroupHost, keyOf } from './calls.js'
import type {
  CommittedOffset,
  GroupInfo,
  OffsetToCommit,
  PartitionLag,
  TopicPartition,
} from './types.js'

const headsAtOnce = 16

type WireMember = Omit<GroupInfo['members'][number], 'partitions'> & { assignment: string[] }

/** A handle on a consumer group, of HTTP or Kafka members. To be one, see `GroupMember`. */
export class Group {
  readonly name: string
  readonly #pico: GroupHost
  readonly #calls: GroupCalls

  constructor(pico: GroupHost, name: string) {
    this.name = name
    this.#pico = pico
    this.#calls = new GroupCalls(pico, name)
  }

  async describe({ signal }: CallOptions = {}): Promise<GroupInfo> {
    type Wire = Omit<GroupInfo, 'members'> & { members: WireMember[] }
    const info = await this.#calls.send<Wire>('GET', '', { signal })
    const members = info.members.map(({ assignment, ...member }) => ({
      ...member,
      partitions: assignment.map(parsePartitionName),
    }))
    return { ...info, members }
  }

  offsets({ signal }: CallOptions = {}): Promise<CommittedOffset[]> {
    return this.#calls.offsets(signal)
  }

  /** Stores all of the offsets or none, whoever the members are. It creates the group if need be. */
  commit(offsets: readonly OffsetToCommit[], { signal }: CallOptions = {}): Promise<void> {
    return this.#calls.commit(offsets, undefined, signal)
  }

  /** For each partition that has a commit or a reader, by topic and partition. */
  async lag(options: CallOptions = {}): Promise<PartitionLag[]> {
    const [{ members }, offsets] = await Promise.all([
      this.describe(options),
      this.offsets(options),
    ])
    const held = members.flatMap(({ memberId, partitions }) =>
      partitions.map((each) => ({ ...each, memberId })),
    )
    const readers = new Map(held.map((each) => [keyOf(each), each.memberId]))
    const positions = new Map(offsets.map((each) => [keyOf(each), each.position]))
    const partitions = [...new Set([...positions.keys(), ...readers.keys()])]
      .map(parsePartitionName)
      .sort((a, b) =>
        a.topic === b.topic ? a.partition - b.partition : a.topic < b.topic ? -1 : 1,
      )

    const lags: PartitionLag[] = []
    for (let first = 0; first < partitions.length; first += headsAtOnce) {
      const some = partitions.slice(first, first + headsAtOnce).map(async (each) => {
        const bounds = await this.#bounds(each, options)
        if (!bounds) return []
        const position = positions.get(keyOf(each)) ?? null
        const from = Math.max(bounds.start, exactOffsetOf(position ?? '0'))
        const lag = Math.max(0, bounds.end - from)
        const end = this.#calls.positionOf(bounds.end)
        return { ...each, position, end, lag, memberId: readers.get(keyOf(each)) ?? null }
      })
      lags.push(...(await Promise.all(some)).flat())
    }
    return lags
  }

  /** Forgets the group and its offsets. Fails with `conflict` while it has members. */
  async delete({ signal }: CallOptions = {}): Promise<void> {
    await this.#calls.send('DELETE', '', { signal })
  }

  /** Gives `undefined` if the topic has been deleted. */
  async #bounds(
    { topic, partition }: TopicPartition,
    { signal }: CallOptions,
  ): Promise<{ start: number; end: number } | undefined> {
    try {
      const { start, next } = await this.#pico.stream(topic).head({ partition, signal })
      return { start: exactOffsetOf(start), end: exactOffsetOf(next) }
    } catch (error) {
      if (error instanceof ClientError && error.kind === 'not_found') return undefined
      throw error
    }
  }
}
