import { expect, test } from 'vitest'
import { ScopedGrant } from './index.js'

const logs = { streams: [{ prefix: '/logs/' }] }
const codeOf = (call) => {
  try {
    call()
  } catch (error) {
    return error.code
  }
}

test('a right needs both the operation and a matching name', () => {
  const grant = new ScopedGrant({ ...logs, ops: ['append', 'consume'] })
  expect(grant.allows('append', '/logs/api')).toBe(true)
  expect(grant.allows('append', '/logs')).toBe(false)
  expect(grant.allows('read', '/logs/api')).toBe(false)
  expect(grant.allows('consume')).toBe(false)
})

test('any right on a topic implies head, and on a group describe_group', () => {
  const grant = new ScopedGrant({
    ...logs,
    consumerGroups: [{ exact: 'g' }],
    ops: ['trim', 'delete_group'],
  })
  expect(grant.allows('head', '/logs/a')).toBe(true)
  expect(grant.allows('describe_group', 'g')).toBe(true)
  expect(grant.allows('describe_group', 'g2')).toBe(false)
})

test('a refusal says whether another token would help', () => {
  const scope = { ...logs, ops: ['read'] }
  const ended = { ended: () => true }
  const append = (options) => codeOf(() => new ScopedGrant(scope, options).require('append'))
  expect(append()).toBe('permission_denied')
  expect(append({ anonymous: true })).toBe('unauthenticated')
  const late = new ScopedGrant(scope, { lifetime: ended })
  expect(codeOf(() => late.require('read', '/logs/a'))).toBe('unauthenticated')
})

test('a refusal does not show the prefix', () => {
  const grant = new ScopedGrant({ ...logs, autoPrefixStreams: true })
  expect(() => grant.require('read', '/logs/a')).toThrow(/"read" on "\/a"$/)
  expect(() => grant.require('read', '/other')).toThrow(/"read"$/)
})

test.each([
  [{ ops: ['read'], expiresAtMs: 1 }, undefined],
  [{ ops: ['read'] }, 'unauthenticated'],
  [{ ops: ['read', 'append'], expiresAtMs: 1 }, 'unauthenticated'],
  [{ groups: { tokens: { write: true } }, expiresAtMs: 1 }, 'unauthenticated'],
])('in a URL, %j gives %s', (scope, code) => {
  expect(codeOf(() => new ScopedGrant(scope).requireFitForUrl())).toBe(code)
})

test('the names to list are sorted and do not overlap', () => {
  const streams = [
    { exact: '/b' },
    { prefix: '/b' },
    { exact: '/b/c' },
    { exact: '/a' },
    { prefix: '/b' },
  ]
  expect(new ScopedGrant({ streams, ops: ['list'] }).listable).toEqual([
    { exact: '/a' },
    { prefix: '/b' },
  ])
  expect(new ScopedGrant({ streams, ops: ['read'] }).listable).toEqual([])
})
