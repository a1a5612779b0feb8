import type { Account } from '@picomq/common'
import { GroupError, type MemberRef } from '../api/groups.js'
import { membersMax, rosterBytesMax } from './limits.js'
import { fencedInstance, type Member, type Profile, unknownMember } from './member.js'

/** A member's timers and maps. */
const memberOverheadBytes = 2048

/** Who is in a group, oldest first, and who else could be. */
export class Roster {
  readonly #members = new Map<string, Member>()
  readonly #instances = new Map<string, Member>()
  /** How many members speak each protocol. */
  readonly #speakers = new Map<string, number>()
  readonly #account: Account
  #bytes = 0
  #assignmentBytes = 0

  constructor(account: Account) {
    this.#account = account
  }

  get size(): number {
    return this.#members.size
  }

  get oldest(): Member | undefined {
    return this.#members.values().next().value
  }

  all(): Member[] {
    return [...this.#members.values()]
  }

  holderOf(instanceId: string | null | undefined): Member | undefined {
    return instanceId ? this.#instances.get(instanceId) : undefined
  }

  find({ memberId, instanceId }: MemberRef): Member {
    const holder = this.holderOf(instanceId)
    if (holder && holder.id !== memberId) throw fencedInstance(instanceId)
    const member = this.#members.get(memberId)
    if (!member) throw unknownMember(memberId)
    return member
  }

  /** Throws unless a member with `profile` fits, in the place of `replaced` if that is given. */
  checkFit(profile: Profile, replaced: Member | undefined): void {
    const others = this.size - (replaced ? 1 : 0)
    const type = this.oldest?.profile.protocolType
    if (others > 0 && type !== profile.protocolType) {
      throw new GroupError(
        'inconsistent_protocol',
        `the group's members use the protocol type "${type}", not "${profile.protocolType}"`,
      )
    }
    const shared = (name: string): boolean =>
      (this.#speakers.get(name) ?? 0) - (replaced?.profile.protocols.has(name) ? 1 : 0) === others
    if (![...profile.protocols.keys()].some(shared)) {
      throw new GroupError('inconsistent_protocol', 'the member shares no protocol with the group')
    }
    const bytes = this.#bytes - (replaced?.profile.bytes ?? 0) + profile.bytes
    if (others >= membersMax || bytes > rosterBytesMax) throw groupFull()
    const growth = Math.max(0, weightOf(profile) - (replaced ? weightOf(replaced.profile) : 0))
    this.#account.require(growth)
    this.#account.give(growth)
  }

  /** Charges for these in the place of the last, or throws if the node has no room. */
  holdAssignments(assignments: readonly { assignment: Uint8Array }[]): void {
    const bytes = assignments.reduce((sum, each) => sum + 2 * each.assignment.length, 0)
    if (bytes > this.#assignmentBytes) this.#account.require(bytes - this.#assignmentBytes)
    else this.#account.give(this.#assignmentBytes - bytes)
    this.#assignmentBytes = bytes
  }

  /** The protocol that most members like best, of those that all of them speak. */
  vote(): string {
    const votes = new Map<string, number>()
    for (const { profile } of this.#members.values()) {
      const choice = [...profile.protocols.keys()].find(
        (name) => this.#speakers.get(name) === this.size,
      ) as string
      votes.set(choice, (votes.get(choice) ?? 0) + 1)
    }
    return [...votes].reduce((best, next) => (next[1] > best[1] ? next : best))[0]
  }

  add(member: Member): void {
    this.#members.set(member.id, member)
    this.#count(member, 1)
  }

  /** Makes it the oldest, and so the leader. */
  promote(member: Member): void {
    const all = [member, ...this.#members.values()]
    this.#members.clear()
    for (const each of all) this.#members.set(each.id, each)
  }

  update(member: Member, profile: Profile): void {
    this.#count(member, -1)
    member.profile = profile
    this.#count(member, 1)
  }

  remove(member: Member): void {
    if (this.#members.delete(member.id)) this.#count(member, -1)
  }

  #count(member: Member, change: 1 | -1): void {
    const { instanceId, protocols, bytes } = member.profile
    this.#bytes += change * bytes
    this.#account.take(change * weightOf(member.profile))
    if (instanceId && change > 0) this.#instances.set(instanceId, member)
    else if (instanceId) this.#instances.delete(instanceId)
    for (const name of protocols.keys()) {
      const speakers = (this.#speakers.get(name) ?? 0) + change
      if (speakers > 0) this.#speakers.set(name, speakers)
      else this.#speakers.delete(name)
    }
  }
}

/** The stored generation holds a second copy, of assignments too. */
function weightOf({ bytes }: Profile): number {
  return 2 * bytes + memberOverheadBytes
}

export function groupFull(): GroupError {
  return new GroupError(
    'group_full',
    `a group holds at most ${membersMax} members, with ${rosterBytesMax} bytes of subscriptions`,
  )
}
