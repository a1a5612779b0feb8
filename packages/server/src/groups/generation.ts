import type { GroupPartition } from '../api/groups.js'
import type { Member, Profile, TopicShape } from './member.js'

/** A group as it stood when it was last stable or empty, for its next coordinator to carry on with. */
export interface Generation {
  readonly number: number
  readonly protocolName: string
  /** The leader first. */
  readonly members: readonly Pick<Member, 'id' | 'profile' | 'assignment' | 'partitions'>[]
}

/** The same in JSON, with bytes in base64 and maps as lists of pairs. */
export interface StoredGeneration extends Omit<Generation, 'members'> {
  readonly members: readonly (Omit<Profile, 'protocols' | 'topics'> & {
    readonly id: string
    readonly protocols: readonly [string, string][]
    readonly topics: readonly [string, TopicShape][]
    readonly assignment: string
    readonly partitions: readonly GroupPartition[]
  })[]
}

export function encodeGeneration(generation: Generation): StoredGeneration {
  const members = generation.members.map(({ id, profile, assignment, partitions }) => ({
    id,
    ...profile,
    protocols: [...profile.protocols].map(([name, bytes]): [string, string] => [
      name,
      bytes.toString('base64'),
    ]),
    topics: [...profile.topics],
    assignment: assignment.toString('base64'),
    partitions,
  }))
  return { ...generation, members }
}

export function decodeGeneration(stored: StoredGeneration): Generation {
  const members = stored.members.map(({ id, assignment, partitions, ...profile }) => ({
    id,
    profile: {
      ...profile,
      protocols: new Map(
        profile.protocols.map(([name, text]) => [name, Buffer.from(text, 'base64')]),
      ),
      topics: new Map(profile.topics),
    },
    assignment: Buffer.from(assignment, 'base64'),
    partitions,
  }))
  return { ...stored, members }
}
