import { expect, test } from 'vitest'
import { parseSettings, setting, z } from './index.js'

const settings = z
  .object({
    wait: setting.duration('1s'),
    size: setting.size('8MiB'),
    format: setting.choice(['json', 'text'], { utf8: 'text' }),
    table: setting.template().optional(),
    user: setting.text().optional(),
    password: setting.secret().optional(),
  })
  .superRefine(setting.together('user', 'password'))

test.each([
  [{ size: '8M' }, { wait: 1000, size: 8_388_608, format: 'json' }],
  [{}, { wait: 1000, size: 8_388_608, format: 'json' }],
  [
    { wait: ' 1M 30 secs', size: '1.5 kb', format: 'UTF8' },
    { wait: 90_000, size: 1500, format: 'text' },
  ],
  [
    { wait: 0, size: 12 },
    { wait: 0, size: 12, format: 'json' },
  ],
])('reads %j', (input, expected) => {
  expect(parseSettings(settings, input)).toEqual(expected)
})

test.each([
  [{ wait: 5 }, 'wait: must be a duration with a unit'],
  [{ wait: '5 parsecs' }, 'wait: must be a duration'],
  [{ wait: '1h 5 parsecs' }, 'wait: must be a duration'],
  [{ wait: '1h30' }, 'wait: must be a duration'],
  [{ wait: '1,5s' }, 'wait: must be a duration'],
  [{ wait: '30d' }, 'at most 24 days'],
  [{ size: '-1' }, 'size: must be a size'],
  [{ format: 'xml' }, 'format: must be one of json, text, not "xml"'],
  [{ table: 'a_{topik}' }, 'table: has the placeholder {topik}'],
  [{ table: 'a_{topic' }, 'table: has an unmatched brace'],
  [{ user: 'ann' }, 'password: is required with user'],
  [{ wiat: '1s' }, 'wiat: unknown key'],
])('refuses %j', (input, message) => {
  expect(() => parseSettings(settings, input)).toThrow(message)
})

test('names a missing key with its place', () => {
  const required = z.object({ mode: setting.choice(['a']).unwrap() })
  expect(() => parseSettings(required, {}, ['topics', 0])).toThrow('topics[0].mode: is required')
})

test.each([
  ['postgres://app:a%23b%2F@db:5432/shop', true],
  ['postgres://app:p@ss@/shop?host=/run/postgresql', true],
  ['postgresql:///shop', true],
  ['postgres://app:a/b@db/shop', false],
  ['postgres://app:12#b@db/shop', false],
])('%s is a Postgres URL: %s', (url, valid) => {
  expect(setting.postgresUrl().safeParse(url).success).toBe(valid)
})
