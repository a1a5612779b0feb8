import { type Connection, connect } from '@picomq/client'
import { eventually } from '@picomq/harness-services'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { startNode, type TestNode } from '../../src/index.js'
import { authArgs, caller, issue, rootToken } from './helpers.js'

let node: TestNode
let call: ReturnType<typeof caller>
let pico: Connection

beforeAll(async () => {
  node = await startNode({ args: [...authArgs, '--protocol', 'ds'] })
  call = caller(`${node.url}/_groups`, rootToken)
  pico = connect('pico', node.url, { token: rootToken })
  await pico.stream('/one').create()
  await pico.stream('/two').create({ partitions: 2 })
})

afterAll(async () => {
  pico?.close()
  await node?.kill()
})

const join = (group, more = {}, signal = undefined) =>
  call('POST', `/${group}/members`, { subscription: ['/one', '/two'], ...more }, signal)
const refusal = (status, error) => ({ status, body: { error, message: expect.any(String) } })

test('two members share the partitions through a rebalance', async () => {
  const first = (await join('share', { clientId: 'a' })).body
  const { memberId } = first
  expect(first).toEqual({
    memberId: expect.stringMatching(/^a-/),
    generation: 1,
    assignment: ['/one', '/two?partition=0', '/two?partition=1'],
    members: [memberId],
  })
  const beat = (generation) => call('POST', `/share/members/${memberId}/heartbeat`, { generation })
  expect((await beat(1)).status).toBe(204)

  const joining = join('share')
  await eventually(async () => expect(await beat(1)).toEqual(refusal(409, 'rebalance_in_progress')))
  const commit = { offsets: { '/one': { position: 3 } }, memberId, generation: 1 }
  expect((await call('PUT', '/share/offsets', commit)).status).toBe(204)
  const again = (await join('share', { memberId })).body
  const second = (await joining).body
  expect([again.assignment.length, second.assignment.length]).toEqual([2, 1])
  expect([...again.assignment, ...second.assignment].sort()).toEqual(first.assignment)

  expect(await beat(1)).toEqual(refusal(409, 'illegal_generation'))
  expect(await call('PUT', '/share/offsets', commit)).toEqual(refusal(409, 'illegal_generation'))
  expect((await call('GET', `/share/members/${memberId}?generation=2`)).body).toEqual(again)
  expect((await call('GET', '/share')).body).toMatchObject({ state: 'Stable', generation: 2 })
  expect(await call('DELETE', '/share')).toEqual(refusal(409, 'conflict'))

  for (const { memberId } of [first, second]) await call('DELETE', `/share/members/${memberId}`)
  expect(await beat(2)).toEqual(refusal(404, 'unknown_member'))
  expect((await call('DELETE', '/share')).status).toBe(204)
  expect(await call('GET', '/share')).toEqual(refusal(404, 'not_found'))
  expect((await call('GET', '/share/offsets')).body).toEqual({ offsets: {} })
})

test('a joiner that hangs up is dropped at once', async () => {
  await join('hangup')
  const abort = new AbortController()
  const joining = join('hangup', {}, abort.signal).catch(() => {})
  const members = async () => (await call('GET', '/hangup')).body.members.length
  await eventually(async () => (await members()) === 2)
  abort.abort()
  await joining
  await eventually(async () => (await members()) === 1)
})

test('a commit is all or nothing, and a topic that is created again has none', async () => {
  const put = (offsets) => call('PUT', '/a%2Fb%20%C3%A9/offsets', { offsets })
  const get = async (query = '') =>
    (await call('GET', `/a%2Fb%20%C3%A9/offsets${query}`)).body.offsets
  await pico.stream('/brief').create()
  await put({ '/brief': { position: '7', metadata: 'm' }, '/two': { position: 1 } })
  expect(await put({ '/brief': { position: 8 }, '/two?partition=2': { position: 1 } })).toEqual(
    refusal(404, 'not_found'),
  )
  expect(await get()).toEqual({
    '/brief': { position: 7, metadata: 'm' },
    '/two?partition=0': { position: 1, metadata: '' },
  })
  expect(Object.keys(await get('?stream=/two&stream=/one'))).toEqual(['/two'])
  expect((await call('GET', '')).body.groups).toContainEqual({ group: 'a/b é' })

  await pico.stream('/brief').delete()
  await pico.stream('/brief').create()
  expect(Object.keys(await get())).toEqual(['/two?partition=0'])
})

test.each([
  ['POST', '/bad/members', { subscription: [] }, 400, /subscription/],
  ['POST', '/bad/members', { subscription: ['one'] }, 400, /must start with/],
  ['POST', '/bad/members', { subscription: ['/one'], sessionTimeoutMs: 5 }, 400, /from 1000/],
  ['POST', '/bad/members', { topics: ['/one'] }, 400, /"topics"/],
  ['POST', `/${'g'.repeat(256)}/members`, { subscription: ['/one'] }, 400, /255 bytes/],
  ['PUT', '/bad/offsets', { offsets: { '/one': { position: -1 } } }, 400, /position/],
  ['PUT', '/bad/offsets', { offsets: { '/one': 5 } }, 400, /JSON object/],
  ['PUT', '/bad/offsets', { offsets: {}, memberId: 'm' }, 400, /generation/],
  [
    'PUT',
    '/bad/offsets',
    { offsets: { '/one': { position: 1, metadata: 'm'.repeat(4097) } } },
    413,
    /4096/,
  ],
  ['GET', '/bad/members', undefined, 405, /only POST/],
  ['GET', '/bad/id', undefined, 404, /%2F/],
])('refusal %#: %s', async (method, path, json, status, message) => {
  const answer = await call(method, path, json)
  expect(answer).toMatchObject({ status, body: { message: expect.stringMatching(message) } })
  expect((await call('GET', '/bad')).status).toBe(404)
})

test('a token reaches only its own groups and topics, under its own names', async () => {
  await pico.stream('/acme/orders').create()
  const scope = {
    streams: [{ prefix: '/acme/' }],
    consumerGroups: [{ prefix: 'acme.' }],
    ops: ['read', 'consume'],
  }
  const url = `${node.url}/_pico/_groups`
  const tenant = caller(url, await issue(node, 'tenant', { ...scope, autoPrefixStreams: true }))
  const plain = caller(url, await issue(node, 'plain', scope))

  const joined = await tenant('POST', '/g/members', { subscription: ['/orders'] })
  expect(joined.body.assignment).toEqual(['/orders'])
  await tenant('DELETE', `/g/members/${joined.body.memberId}`)
  await tenant('PUT', '/g/offsets', { offsets: { '/orders': { position: 2 } } })
  await call('PUT', '/acme.g/offsets', { offsets: { '/one': { position: 1 } } })
  expect((await tenant('GET', '')).body.groups).toEqual([{ group: 'g' }])
  expect((await plain('GET', '')).body.groups).toEqual([{ group: 'acme.g' }])
  expect(Object.keys((await tenant('GET', '/g/offsets')).body.offsets)).toEqual(['/orders'])
  expect(Object.keys((await plain('GET', '/acme.g/offsets')).body.offsets)).toEqual([
    '/acme/orders',
  ])

  for (const request of [
    ['GET', '/hangup'],
    ['DELETE', '/acme.g'],
    ['POST', '/acme.g/members', { subscription: ['/one'] }],
    ['PUT', '/acme.g/offsets', { offsets: { '/one': { position: 9 } } }],
    ['GET', '/acme.g/offsets?stream=/one'],
  ]) {
    expect(await plain(...request)).toEqual(refusal(403, 'permission_denied'))
  }
})

test('groups are listed a page at a time', async () => {
  for (const group of ['p1', 'p2', 'p3'])
    await pico.group(group).commit([{ topic: 'one', position: '0' }])
  expect((await call('GET', '?prefix=p&limit=2')).body).toMatchObject({
    items: ['p1', 'p2'],
    next: 'p2',
  })
  expect((await pico.listGroups({ prefix: 'p2' })).items).toEqual([{ group: 'p2' }])
  const page = await pico.listGroups({ startAfter: 'p', limit: 2 })
  expect(page).toEqual({ items: [{ group: 'p1' }, { group: 'p2' }], next: 'p2' })
  expect(await pico.listGroups({ startAfter: 'p2' })).toEqual({
    items: [{ group: 'p3' }],
    next: null,
  })
})
