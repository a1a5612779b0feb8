import { expect, test } from 'vitest'
import { applicant, pass, stage, subscription } from './staged-host.js'

const codeOf = (call) =>
  call.then(
    () => 'ok',
    (error) => error.code,
  )
const speaking = (...names) => ({
  protocols: names.map((name) => ({ name, metadata: subscription() })),
})

/** A stable group of two, in generation 2, each assigned its own id. */
async function pair(groups, [first, second] = [{}, {}]) {
  const { memberId } = await groups.join('g', applicant(first))
  const joining = groups.join('g', applicant(second))
  await pass()
  const leader = await groups.join('g', applicant({ ...first, memberId }))
  const follower = await joining
  const assignments = leader.members.map(({ memberId }) => ({
    memberId,
    assignment: Buffer.from(memberId),
  }))
  const synced = groups.sync('g', { ...follower, assignments: [] })
  await pass()
  await groups.sync('g', { ...leader, assignments })
  return { leader, follower, synced: await synced }
}

test('only the leader sees the members, and the followers wait for its assignments', async () => {
  const { groups } = stage()
  const { leader, follower, synced } = await pair(groups, [speaking('a', 'b'), speaking('c', 'b')])
  expect(leader).toMatchObject({ generation: 2, leaderId: 'c-1', protocolName: 'b' })
  expect([leader.members.length, follower.members.length]).toEqual([2, 0])
  expect(synced.assignment.toString()).toBe('c-2')

  expect(await codeOf(groups.join('g', applicant(speaking('a', 'c'))))).toBe(
    'inconsistent_protocol',
  )
  expect(await codeOf(groups.subscribe('g', applicant({ topics: ['/t'] })))).toBe(
    'inconsistent_protocol',
  )
  expect(await codeOf(groups.heartbeat('g', leader))).toBe('ok')
})

test('a first join is asked to come back with an id, which lapses with its session', async () => {
  const { groups } = stage()
  const ask = () => groups.join('g', applicant({ requireMemberId: true })).catch((error) => error)
  const [kept, lapsed] = [await ask(), await ask()]
  expect(kept.code).toBe('member_id_required')
  const back = ({ memberId }) => groups.join('g', applicant({ memberId, requireMemberId: true }))
  expect(await back(kept)).toMatchObject({ memberId: kept.memberId, generation: 1 })
  await pass(10_000)
  expect(await codeOf(back(lapsed))).toBe('unknown_member')
})

test('a silent member expires, and one that waits does not', async () => {
  const { groups } = stage()
  const { leader, follower } = await pair(groups, [{ sessionTimeoutMs: 1000 }, {}])
  const joining = groups.join('g', applicant({ memberId: leader.memberId, sessionTimeoutMs: 1000 }))
  await pass(9999)
  expect((await groups.describe('g')).members).toHaveLength(2)
  await pass(1)
  expect(await joining).toMatchObject({ generation: 3, members: [{ memberId: leader.memberId }] })
  expect(await codeOf(groups.heartbeat('g', follower))).toBe('unknown_member')
})

test('a member that heartbeats but never joins again, or never assigns, is dropped', async () => {
  const { groups } = stage()
  const patient = { sessionTimeoutMs: 300_000 }
  const stuck = await groups.join('g', applicant(patient))
  const joining = [groups.join('g', applicant(patient)), groups.join('g', applicant(patient))]
  await pass(59_000)
  expect(await codeOf(groups.heartbeat('g', stuck))).toBe('rebalance_in_progress')
  await pass(1000)
  const [leader, follower] = await Promise.all(joining)
  expect(leader.members).toHaveLength(2)

  const syncing = codeOf(groups.sync('g', { ...follower, assignments: [] }))
  await pass(60_000)
  expect(await syncing).toBe('rebalance_in_progress')
  expect(await codeOf(groups.heartbeat('g', leader))).toBe('unknown_member')
})

test('a follower that joins again starts a rebalance only if it has news', async () => {
  const { groups } = stage()
  const { leader, follower } = await pair(groups)
  const { memberId } = follower
  expect(await groups.join('g', applicant({ memberId }))).toMatchObject({ generation: 2 })
  void groups.join(
    'g',
    applicant({ memberId, protocols: [{ name: 'range', metadata: subscription(1) }] }),
  )
  await pass()
  expect(await codeOf(groups.heartbeat('g', leader))).toBe('rebalance_in_progress')
})

test('a restarted static follower keeps its assignment, and fences its old self', async () => {
  const { groups } = stage()
  const instanceId = 'box'
  const { leader, follower } = await pair(groups, [{}, { instanceId }])
  const restarted = await groups.join('g', applicant({ instanceId, requireMemberId: true }))
  const { assignment } = await groups.sync('g', { ...restarted, instanceId, assignments: [] })
  expect([restarted.generation, assignment.toString()]).toEqual([2, follower.memberId])
  expect(await codeOf(groups.heartbeat('g', { ...follower, instanceId }))).toBe('fenced_instance')
  expect(await groups.leave('g', [{ memberId: '', instanceId }])).toEqual([undefined])
  expect(await codeOf(groups.heartbeat('g', leader))).toBe('rebalance_in_progress')
})

test.each(['heartbeat', 'commit'])(
  'a %s finds that a topic was created again, and no old position is kept in it',
  async (first) => {
    const { groups, topics } = stage()
    topics.set('/u', { id: 'old', name: '/u', partitions: 1 })
    const member = await groups.subscribe('g', applicant({ topics: ['/u'] }))
    const offsets = [{ topic: '/u', partition: 0, offset: 500 }]
    const commit = (as) => codeOf(groups.commit('g', { ...as, offsets }))
    topics.set('/u', { id: 'new', name: '/u', partitions: 1 })

    await (first === 'commit' ? commit(member) : groups.heartbeat('g', member))
    await pass()
    expect(await codeOf(groups.heartbeat('g', member))).toBe('rebalance_in_progress')
    expect(await commit(member)).toBe('rebalance_in_progress')
    expect(await groups.allOffsets('g')).toEqual([])
    const { memberId } = member
    expect(await commit(await groups.subscribe('g', applicant({ memberId, topics: ['/u'] })))).toBe(
      'ok',
    )
  },
)

test('when the group moves, waiting members are told, and an unsettled generation is forgotten', async () => {
  const { groups, stream } = stage()
  const first = await groups.join('g', applicant())
  const waiting = codeOf(groups.join('g', applicant()))
  await pass()
  stream().move()
  expect(await waiting).toBe('unavailable')
  expect(await codeOf(groups.heartbeat('g', first))).toBe('unknown_member')
})

test('a stable generation outlives a move and a snapshot, until its members fall silent', async () => {
  const { groups, stream } = stage()
  const { leader, follower } = await pair(groups)
  const offsets = [{ topic: '/t', partition: 0, offset: 1 }]
  for (let count = 0; count < 70; count++) await groups.commit('g', { ...leader, offsets })
  await pass()
  expect(stream().startOffset).toBeGreaterThan(0)
  stream().move()
  expect(await groups.commit('g', { ...leader, offsets })).toEqual([undefined])
  const { assignment } = await groups.sync('g', { ...follower, assignments: [] })
  expect(assignment.toString()).toBe(follower.memberId)

  await pass(10_000)
  stream().move()
  expect(await groups.describe('g')).toMatchObject({ state: 'Empty', generation: 3, members: [] })
})

test('no member learns its assignment before the generation is stored', async () => {
  const { groups, stream } = stage()
  const leader = await groups.join('g', applicant())
  let fail: (error: Error) => void
  stream().gate = new Promise((_, reject) => {
    fail = reject
  })
  const synced = codeOf(groups.sync('g', { ...leader, assignments: [] }))
  await pass()
  fail(Object.assign(new Error('lost'), { code: 'outcome_unknown' }))
  expect(await synced).toBe('outcome_unknown')
  expect(await codeOf(groups.heartbeat('g', leader))).toBe('rebalance_in_progress')
})

test('a restarted static leader still leads, and nobody has to join again', async () => {
  const { groups, stream } = stage()
  const box = { instanceId: 'box', sessionTimeoutMs: 30 * 60_000 }
  const { leader, follower } = await pair(groups, [box, {}])
  const restarted = await groups.join('g', applicant(box))
  expect(restarted).toMatchObject({
    generation: 2,
    leaderId: restarted.memberId,
    formerLeaderId: leader.memberId,
  })
  stream().move()
  const { assignment } = await groups.sync('g', { ...restarted, ...box, assignments: [] })
  expect(assignment.toString()).toBe(leader.memberId)
  expect(await codeOf(groups.heartbeat('g', follower))).toBe('ok')
})

test('a full node unloads a group with no members, and creates none that it cannot hold', async () => {
  const { groups, streams } = stage({ groupsMax: 1 })
  const member = await groups.join('g', applicant())
  expect(await codeOf(groups.join('other', applicant()))).toBe('too_many_groups')
  expect(streams.size).toBe(1)
  await groups.leave('g', [member])
  expect(await codeOf(groups.join('other', applicant()))).toBe('ok')
  expect(streams.get('/_groups/g').followers.size).toBe(0)
})

test('an idle group leaves memory', async () => {
  const { groups, stream } = stage()
  await groups.join('g', applicant())
  expect(stream().followers.size).toBe(1)
  await pass(10 * 60_000)
  expect(stream().followers.size).toBe(0)
})
