import { parseJson, RejectedError } from '@picomq/connector-sdk'
import { expect, test } from 'vitest'
import { routeSchema, topicFor } from './route.js'

const record = {
  key: Buffer.from('foobar'),
  headers: [{ name: 'h', value: Buffer.from(' e/u ') }],
  body: null,
}
const payload = parseJson(
  `{"a":[{"id":9007199254740993}],"dots":"x..y","none":null,"long":"${'x'.repeat(300)}"}`,
)
const route = (given) => topicFor(routeSchema.parse(given), record, payload)

test.each([
  ['orders.eu', '/orders/eu'],
  [{ strategy: 'static', name: '/orders.eu' }, '/orders.eu'],
  [{ strategy: 'field', path: 'a.0.id', template: '/by/{value}' }, '/by/9007199254740993'],
  [{ strategy: 'field', path: 'long' }, `/${'x'.repeat(300)}`],
  [{ strategy: 'header', header: 'h', template: 'in.{value}' }, '/in/ e%2Fu '],
  [{ strategy: 'key' }, '/foobar'],
  [{ strategy: 'hash', buckets: 1, path: 'dots', template: 'b.{value}' }, '/b/0'],
])('routes by %j', (given, topic) => {
  expect(route(given)).toBe(topic)
})

test('no two values share a topic', () => {
  const values = [
    '東京',
    '大阪',
    'a@b',
    'a_b',
    'a.b',
    'a/b',
    'a%2Fb',
    'a b',
    ' a',
    'a',
    'A',
    'a\n',
    'a@b.c',
  ]
  const given = routeSchema.parse({ strategy: 'field', path: 'v', template: 'by.{value}' })
  const topics = [...values, 'x'.repeat(600), 'x'.repeat(601)].map((v) =>
    topicFor(given, record, { v }),
  )
  expect(new Set(topics).size).toBe(topics.length)
  expect(topics).toEqual(expect.arrayContaining(['/by/東京', '/by/a_b', '/by/a/b', '/by/a@b.c']))
  for (const v of ['x'.repeat(1100), '\ud800', ' ']) {
    expect(() => topicFor(given, record, { v })).toThrow(RejectedError)
  }
})

test.each(['absent', 'none', 'a', 'a.0', 'a.length', 'dots', 'constructor'])(
  'the field %s is no use',
  (path) => {
    expect(route({ strategy: 'field', path, fallback: 'rest' })).toBe('/rest')
    expect(() => route({ strategy: 'field', path })).toThrow(RejectedError)
  },
)
