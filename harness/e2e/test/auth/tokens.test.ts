import { connect } from '@picomq/client'
import { eventually } from '@picomq/harness-services'
import { afterAll, beforeAll, expect, test } from 'vitest'
import type { TestNode } from '../../src/index.js'
import { asRoot, bearer, call, issue, rootToken, startWithAuth } from './support.js'

let node: TestNode
let tokensUrl = ''

beforeAll(async () => {
  node = await startWithAuth()
  tokensUrl = `${node.adminUrl}/admin/tokens`
  for (const name of ['/acme/feed', '/acme2/feed', '/public/news']) {
    await asRoot('PUT', node.url + name, { body: name, headers: { 'content-type': 'text/plain' } })
  }
})
afterAll(() => node?.kill())

const reader = { streams: [{ prefix: '/acme/' }], ops: ['read', 'list'], audiences: ['pico'] }
const inAnHour = () => Date.now() + 3_600_000
const statusOf = async (path, token) => (await call('GET', node.url + path, { token })).status

/** Starts a live read, and gives a promise of its end. */
async function follow(token) {
  const response = await fetch(`${node.url}/acme/feed?live=sse`, { headers: bearer(token) })
  expect(response.status).toBe(200)
  return { ended: response.text() }
}

test('a wrong secret, an unknown id and other text are all 401', async () => {
  const wrong = [rootToken.replace('.A', '.B'), `eA.${'A'.repeat(43)}`, 'secret', `${rootToken}=`]
  for (const token of wrong) expect(await statusOf('/acme/feed', token)).toBe(401)
})

test('a refusal does not show whether a topic exists', async () => {
  const token = await issue(node, reader)
  expect([await statusOf('/acme2/feed', token), await statusOf('/acme2/no', token)]).toEqual([
    403, 403,
  ])
  expect(await statusOf('/acme/no', token)).toBe(404)
})

test('a revocation holds from the next request, and ends live reads', async () => {
  const token = await issue(node, reader, 'web/1')
  const { ended } = await follow(token)
  await asRoot('DELETE', `${tokensUrl}/web/1`)
  expect(await statusOf('/acme/feed', token)).toBe(401)
  expect(await Promise.race([ended, new Promise((end) => setTimeout(end, 20_000))])).toContain(
    'feed',
  )
  expect((await call('DELETE', `${tokensUrl}/web%2F1`, { token: rootToken })).status).toBe(404)
})

test('expiry ends live reads, and frees the id', async () => {
  // On a slow machine the token may expire before the read has begun.
  let lifeMs = 400
  const { token, id, ended, expiresAtMs } = await eventually(async () => {
    lifeMs *= 2
    const [id, expiresAtMs] = [`web/brief-${lifeMs}`, Date.now() + lifeMs]
    const token = await issue(node, { ...reader, expiresAtMs }, id)
    return { token, id, expiresAtMs, ...(await follow(token)) }
  })
  await ended
  expect(Date.now() - expiresAtMs).toSatisfy((lateMs) => lateMs >= 0 && lateMs < 20_000)
  expect(await statusOf('/acme/feed', token)).toBe(401)
  expect((await asRoot('GET', `${tokensUrl}?prefix=${id}`)).json.tokens).toEqual([])
  expect(await statusOf('/acme/feed', await issue(node, reader, id))).toBe(200)
})

test('only a token that expires and only reads may travel in a URL, and only in a GET', async () => {
  const brief = await issue(node, { ...reader, expiresAtMs: inAnHour() })
  const writer = await issue(node, { ...reader, ops: ['read', 'append'], expiresAtMs: inAnHour() })
  expect(await statusOf(`/acme/feed?token=${brief}`)).toBe(200)
  for (const token of [writer, await issue(node, reader), rootToken]) {
    expect(await statusOf(`/acme/feed?token=${token}`)).toBe(401)
    expect((await call('POST', `${node.url}/acme/feed?token=${token}`, { body: 'x' })).status).toBe(
      401,
    )
  }
  expect((await call('GET', `${tokensUrl}?token=${rootToken}`)).status).toBe(401)
})

test('an auto-prefix hides itself, and no name leads out of it', async () => {
  const token = await issue(node, { ...reader, autoPrefixStreams: true })
  const get = (path) => call('GET', node.url + path, { token })
  expect((await get('/feed?format=raw')).text).toBe('/acme/feed')
  expect((await get('/')).json.items.map(({ name }) => name)).toEqual(['/feed'])
  // To Kafka, `feed` is another tenant's topic.
  expect((await get('/_streams/feed')).json.kafkaTopic).toBeNull()
  const { headers } = await call('HEAD', `${node.url}/feed`, { token })
  expect(headers.get('pico-kafka-topic')).toBeNull()
  expect((await get('/?prefix=/../')).json.items).toEqual([])
  for (const path of [
    '/..%2Facme2/feed',
    '/%2e%2e%2facme2%2ffeed',
    '/%2Facme2/feed',
    '/acme2/feed',
  ]) {
    const answer = await get(path)
    expect(answer.status, path).toBeOneOf([400, 404])
    expect(answer.text).not.toContain('/acme/')
  }
})

test('the anonymous token serves requests without one, and its refusals are 401', async () => {
  const scope = { ...reader, streams: [{ prefix: '/public/' }] }
  const json = { id: 'anonymous', scope: { ...scope, audiences: ['admin'] } }
  expect((await call('POST', tokensUrl, { token: rootToken, json })).status).toBe(400)
  await issue(node, scope, 'anonymous')
  expect(await statusOf('/public/news')).toBe(200)
  for (const path of ['/acme/feed', '/_ds/public/news']) expect(await statusOf(path)).toBe(401)
  expect(await statusOf('/public/news', 'wrong')).toBe(401)
  await asRoot('DELETE', `${tokensUrl}/anonymous`)
  expect(await statusOf('/public/news')).toBe(401)
})

test('a token issues nothing wider than itself', async () => {
  const limit = { ...reader, expiresAtMs: inAnHour() }
  const token = await issue(node, {
    ...limit,
    tokens: [{ prefix: 'acme/' }],
    ops: ['read', 'list', 'issue_token'],
    audiences: ['pico', 'admin'],
  })
  const attempt = async (changes) => {
    const json = { id: 'acme/1', scope: { ...limit, ...changes } }
    return (await call('POST', tokensUrl, { token, json })).status
  }
  for (const wider of [
    { streams: [{ prefix: '/acme' }] },
    { ops: ['append'] },
    { audiences: ['kafka'] },
    { expiresAtMs: undefined },
  ]) {
    expect(await attempt(wider)).toBe(403)
  }
  expect([await attempt({}), await attempt({})]).toEqual([201, 409])
})

test('the list comes in pages, within what the caller may see, and without secrets', async () => {
  for (const id of ['l/a', 'l/ab', 'l/b/1', 'l/b/2', 'l/b/é', 'l/c']) await issue(node, {}, id)
  const tokens = [{ prefix: 'l/b/' }, { exact: 'l/a' }, { exact: 'l/b/1' }]
  const token = await issue(node, { tokens, ops: ['list_tokens'], audiences: ['admin'] })
  const list = async (query) => (await call('GET', `${tokensUrl}?${query}`, { token })).json
  const first = await list('limit=2')
  const entry = (id) => ({ id, scope: {}, createdAtMs: expect.any(Number) })
  expect(first).toEqual({ tokens: ['l/a', 'l/b/1'].map(entry), next: 'l/b/1' })
  expect(await list('limit=2&start_after=l/b/1')).toEqual({
    tokens: ['l/b/2', 'l/b/é'].map(entry),
    next: null,
  })
  expect((await list('prefix=l/b/2')).tokens).toEqual([entry('l/b/2')])
  expect((await list('prefix=l/c')).tokens).toEqual([])
})

test.for([
  ['{', 400, 'JSON'],
  ['[]', 400, 'must be a JSON object'],
  ['{"scope":{}}', 400, '"id"'],
  ['{"id":"a"}', 400, 'scope must be an object'],
  ['{"id":"a\\u0000","scope":{}}', 400, 'control character'],
  ['{"id":"a","scope":{},"ttl":1}', 400, '"ttl"'],
  ['{"id":"a","scope":{"op":[]}}', 400, 'unknown key "op"'],
  ['{"id":"a","scope":{"expiresAtMs":1790000000}}', 400, 'it counts milliseconds'],
  [`{"id":"${'a'.repeat(20_000)}"}`, 413, 'larger than 16384 bytes'],
])('bad request %# is refused with its cause', async ([body, status, cause]) => {
  const answer = await call('POST', tokensUrl, { token: rootToken, body })
  expect([answer.status, answer.json]).toEqual([status, { error: expect.stringContaining(cause) }])
})

test('a new topic prefix cannot end inside a name', async () => {
  const json = { id: 'slip', scope: { streams: [{ prefix: '/tenants/acme' }] } }
  const answer = await call('POST', tokensUrl, { token: rootToken, json })
  expect(answer.status).toBe(400)
  expect(answer.json.error).toMatch(/prefix "\/tenants\/acme\/".*exact topic "\/tenants\/acme"/)
})

test('a live read outlives its token if that comes from a function', async () => {
  let asked = 0
  const token = () => issue(node, reader, `renewed/${asked++}`)
  const pico = connect('pico', node.url, { token })
  const pages = pico.stream('/acme/feed').pages('now', { live: true })
  await pages.next()
  await asRoot('DELETE', `${tokensUrl}/renewed/0`)
  await asRoot('POST', `${node.url}/acme/feed`, { body: 'later' })
  expect([(await pages.next()).value.records[0].text(), asked]).toEqual(['later', 2])
  pico.close()
})
