import { expect, test } from 'vitest'
import { patternOf } from './names.js'

test.each([
  ['orders\\..*', '/orders/', '/orders/eu'],
  ['^orders.eu', '/orders', '/orders-eu'],
  ['orders?', '/order', '/order'],
  ['ab\\.?c', '/ab', '/abc'],
  ['ab{0,1}c', '/a', '/ac'],
  ['orders|users', '/', '/users'],
  ['\\w+', '/', '/x'],
  ['u\\.', '/u/', '/u/ann@example.com/chat'],
  ['u\\.auth0\\|\\d+\\.chat', '/u/auth0|', '/u/auth0|123/chat'],
  ['city\\.東京$', '/city/', '/city/東京'],
  ['/files/a\\.pdf', '/files/a.pdf', '/files/a.pdf'],
])('the pattern %s lists under %s', (source, prefix, match) => {
  const pattern = patternOf(source)
  expect([pattern.prefix, pattern.matches(match)]).toEqual([prefix, true])
})

test('a pattern is anchored at the start, and the dots of its literal start are slashes', () => {
  expect(['/my/orders/a', '/orders.eu/a'].filter(patternOf('orders\\.').matches)).toEqual([])
})
