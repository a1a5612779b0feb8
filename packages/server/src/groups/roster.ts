import { GroupError, type MemberRef } from '../api/groups.js'
import { membersMax, rosterBytesMax } from './limits.js'
import { fencedInstance, type Member, type Profile, unknownMember } from './member.js'

/** Who is in a group, oldest first, and who else could be. */
export class Roster {
  readonly #members = new Map<string, Member>()
  readonly #instances = new Map<string, Member>()
  /** How many members speak each protocol. */
  readonly #speakers = new Map<string, number>()
  #bytes = 0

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
    if (instanceId && change > 0) this.#instances.set(instanceId, member)
    else if (instanceId) this.#instances.delete(instanceId)
    for (const name of protocols.keys()) {
      const speakers = (this.#speakers.get(name) ?? 0) + change
      if (speakers > 0) this.#speakers.set(name, speakers)
      else this.#speakers.delete(name)
    }
  }
}

export function groupFull(): GroupError {
  return new GroupError(
    'group_full',
    `a group holds at most ${membersMax} members, with ${rosterBytesMax} bytes of subscriptions`,
  )
}
