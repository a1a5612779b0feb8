import type { Clock } from '@picomq/common'
import {
  GroupError,
  type GroupState,
  httpProtocolType,
  type MemberRef,
  type Membership,
  type SyncRequest,
  type SyncResult,
} from '../api/groups.js'
import { assignEvenly } from './assign.js'
import type { Generation } from './generation.js'
import { membersMax, rosterBytesMax } from './limits.js'
import {
  fencedInstance,
  Member,
  noBytes,
  type Profile,
  rebalancing,
  unknownMember,
} from './member.js'
import { sameInterests, sameProfile } from './profiles.js'
import { groupFull, type Roster } from './roster.js'

export interface Application {
  readonly memberId: string
  readonly profile: Profile
  readonly requireMemberId: boolean
  readonly signal: AbortSignal | undefined
}

/** Takes one group's members from generation to generation. */
export class Rebalancer {
  readonly roster: Roster
  state: GroupState = 'Empty'
  generation = 0
  protocolType = ''
  protocolName = ''
  /** Those in the current generation, the leader first. */
  memberIds: readonly string[] = []
  readonly #clock: Clock
  readonly #newId: () => string
  readonly #onSettled: (generation: Generation) => void
  /** Ids given out with `member_id_required`, each with a function that cancels its expiry. */
  readonly #promisedIds = new Map<string, () => void>()
  /** Those that the next generation still waits for. */
  #awaited = new Set<Member>()
  #cancelDeadline: (() => void) | undefined

  constructor(
    clock: Clock,
    newId: () => string,
    onSettled: (generation: Generation) => void,
    roster: Roster,
  ) {
    this.roster = roster
    this.#clock = clock
    this.#newId = newId
    this.#onSettled = onSettled
  }

  /** Carries on where the last coordinator stopped. Each member's session starts afresh. */
  resume({ number, protocolName, members }: Generation): void {
    this.generation = number
    this.protocolName = protocolName
    this.memberIds = members.map(({ id }) => id)
    for (const { id, profile, assignment, partitions } of members) {
      const member = Object.assign(this.#newMember(id, profile), { assignment, partitions })
      this.roster.add(member)
      this.protocolType = profile.protocolType
      this.state = 'Stable'
      member.touch()
    }
  }

  get idle(): boolean {
    return this.roster.size === 0 && this.#promisedIds.size === 0
  }

  /** Resolves with what `result` says once the member is in a generation. */
  async join<Result>(
    application: Application,
    result: (member: Member) => Result,
  ): Promise<Result> {
    const { memberId, profile, signal } = application
    const { member, settled } = this.#admit(application)
    this.protocolType = profile.protocolType
    if (settled) {
      member.touch()
      // A static member has come back under a new id.
      if (memberId === '') this.#reportSettled()
      return result(member)
    }

    this.rebalance()
    const joined = member.wait(() => result(member))
    const abandon = (): void => {
      if (!member.waiting) return
      // A first join that is abandoned leaves a member whose id nobody knows.
      if (memberId === '') this.#expel(member)
      else this.#awaited.add(member)
      member.wake(rebalancing())
    }
    this.#awaited.delete(member)
    if (signal?.aborted) abandon()
    signal?.addEventListener('abort', abandon)
    this.#advanceIfReady()
    return joined.finally(() => signal?.removeEventListener('abort', abandon))
  }

  async sync(request: SyncRequest): Promise<SyncResult> {
    const member = this.heartbeat(request)
    const { protocolType, protocolName } = this
    if (
      protocolType === httpProtocolType ||
      (request.protocolType ?? protocolType) !== protocolType ||
      (request.protocolName ?? protocolName) !== protocolName
    ) {
      throw new GroupError('inconsistent_protocol', `the group's protocol is "${protocolName}"`)
    }
    const result = (): SyncResult => ({ protocolType, protocolName, assignment: member.assignment })
    if (this.state === 'Stable') return result()

    if (
      request.assignments.reduce((sum, each) => sum + each.assignment.length, 0) > rosterBytesMax
    ) {
      throw groupFull()
    }
    const synced = member.wait(result)
    if (member === this.roster.oldest) {
      this.roster.holdAssignments(request.assignments)
      const given = new Map(request.assignments.map((each) => [each.memberId, each.assignment]))
      for (const each of this.roster.all()) {
        each.assignment = Buffer.from(given.get(each.id) ?? noBytes)
      }
      this.#settle('Stable')
    }
    return synced
  }

  heartbeat(membership: Membership): Member {
    const member = this.#current(membership)
    if (this.state === 'PreparingRebalance') throw rebalancing()
    return member
  }

  /** A member may commit while the group prepares to rebalance: that is its last chance. */
  checkCommit(membership: Membership): Member {
    const member = this.#current(membership)
    if (this.state === 'CompletingRebalance') throw rebalancing()
    return member
  }

  leave(ref: MemberRef): void {
    if (this.#forgetPromise(ref.memberId)) return
    const holder = ref.memberId === '' ? this.roster.holderOf(ref.instanceId) : undefined
    this.#expel(holder ?? this.roster.find(ref))
  }

  /** Asks every member to join again. */
  rebalance(): void {
    if (this.state === 'PreparingRebalance') return
    this.#enter('PreparingRebalance', rebalancing())
    this.#awaited = new Set(this.roster.all())
  }

  /** Drops every member and timer. Those who wait get `error`. */
  close(error: Error): void {
    for (const member of this.roster.all()) this.#drop(member, error)
    for (const id of [...this.#promisedIds.keys()]) this.#forgetPromise(id)
    this.#enter('Empty')
  }

  #current(membership: Membership): Member {
    const member = this.roster.find(membership)
    if (membership.generation !== this.generation) {
      throw new GroupError(
        'illegal_generation',
        `the group is in generation ${this.generation}, not ${membership.generation}`,
      )
    }
    member.touch()
    return member
  }

  /** `settled` means that the current generation already suits the member. */
  #admit(application: Application): { member: Member; settled: boolean } {
    const { memberId, profile } = application
    const { instanceId } = profile
    const returning = memberId !== '' && !this.#promisedIds.has(memberId)
    const before = returning
      ? this.roster.find({ memberId, instanceId })
      : this.roster.holderOf(instanceId)
    this.roster.checkFit(profile, before)
    // A Kafka leader joins again when it wants to assign again.
    const leads = before === this.roster.oldest && profile.protocolType !== httpProtocolType

    if (returning && before) {
      const lostReply = this.state === 'CompletingRebalance' || (this.state === 'Stable' && !leads)
      const settled = lostReply && sameProfile(before.profile, profile)
      this.roster.update(before, { ...profile, instanceId: before.profile.instanceId })
      return { member: before, settled }
    }

    const id =
      memberId || `${(instanceId ?? profile.clientId).slice(0, 64) || 'member'}-${this.#newId()}`
    if (!this.#forgetPromise(id) && application.requireMemberId && !instanceId)
      this.#promise(id, profile)
    const member = this.#newMember(id, profile)
    if (before) {
      this.#drop(before, fencedInstance(instanceId))
      member.formerId = before.id
      member.assignment = before.assignment
      member.partitions = before.partitions
      this.memberIds = this.memberIds.map((each) => (each === before.id ? id : each))
    }
    this.roster.add(member)
    if (before && leads) this.roster.promote(member)
    const restarted = before !== undefined && sameInterests(before.profile, profile)
    return { member, settled: restarted && this.state === 'Stable' }
  }

  #newMember(id: string, profile: Profile): Member {
    const member: Member = new Member(id, profile, this.#clock, () => this.#expel(member))
    return member
  }

  #promise(id: string, { sessionTimeoutMs }: Profile): never {
    if (this.#promisedIds.size >= membersMax) throw groupFull()
    this.#promisedIds.set(
      id,
      this.#clock.after(sessionTimeoutMs, () => this.#promisedIds.delete(id)),
    )
    throw new GroupError('member_id_required', 'join again with this member id', id)
  }

  #forgetPromise(id: string): boolean {
    this.#promisedIds.get(id)?.()
    return this.#promisedIds.delete(id)
  }

  #drop(member: Member, error: Error): void {
    this.roster.remove(member)
    this.#awaited.delete(member)
    member.dismiss(error)
  }

  #expel(...members: Member[]): void {
    for (const member of members) this.#drop(member, unknownMember(member.id))
    this.rebalance()
    this.#advanceIfReady()
  }

  #advanceIfReady(): void {
    if (this.state !== 'PreparingRebalance' || this.#awaited.size > 0) return
    const members = this.roster.all()
    this.generation++
    this.memberIds = members.map(({ id }) => id)
    this.protocolName = members.length > 0 ? this.roster.vote() : ''
    if (members.length === 0) this.#settle('Empty')
    else if (this.protocolType !== httpProtocolType) this.#enter('CompletingRebalance')
    else {
      const shares = assignEvenly(
        members.map(({ profile, partitions }) => ({ topics: profile.topics, partitions })),
      )
      members.forEach((member, index) => {
        member.partitions = shares[index] ?? []
      })
      this.#settle('Stable')
    }
  }

  #settle(state: 'Stable' | 'Empty'): void {
    this.#reportSettled()
    this.#enter(state)
  }

  #reportSettled(): void {
    const members = this.roster
      .all()
      .map(({ id, profile, assignment, partitions }) => ({ id, profile, assignment, partitions }))
    this.#onSettled({ number: this.generation, protocolName: this.protocolName, members })
  }

  /** Every wait is for the next state, so it ends here. Both unsettled states have a deadline. */
  #enter(state: GroupState, error?: Error): void {
    this.state = state
    const members = this.roster.all()
    for (const member of members) member.wake(error)
    this.#cancelDeadline?.()
    if (state === 'Empty' || state === 'Stable') return
    const timeoutMs = Math.max(0, ...members.map(({ profile }) => profile.rebalanceTimeoutMs))
    this.#cancelDeadline = this.#clock.after(timeoutMs, () =>
      this.#expel(...this.roster.all().filter((member) => !member.waiting)),
    )
  }
}
