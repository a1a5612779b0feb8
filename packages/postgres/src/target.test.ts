import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { tempFolder } from '@picomq/harness-services'
import { expect, test } from 'vitest'
import { parsePostgresUrl } from './target.js'

test('takes out its own parameters, and keeps secrets from the location', () => {
  const url =
    ' PostgreSQL://me:p@ss@a:1,[::1]:2/db?synchronousCommit=LOCAL&password=x+y&allowUnsafe=true\r\n'
  expect(parsePostgresUrl(url, {})).toMatchObject({
    location: 'postgres://a:1,[::1]:2/db',
    servers: [
      { host: 'a', port: 1 },
      { host: '::1', port: 2 },
    ],
    login: { user: 'me', password: 'x+y', database: 'db' },
    settings: { synchronous_commit: 'local' },
    allowUnsafe: true,
  })
})

test.each([
  ['postgres://me:a#b%2F@db/x', { login: { password: 'a#b/' }, tls: { mode: 'prefer' } }],
  ['postgres://%2Frun%2Fpg/x', { servers: [{ host: '/run/pg', port: 5432 }] }],
  ['postgres:///?host=a,b&port=7&dbname=x&user=me@corp', { location: 'postgres://a:7,b:7/x' }],
  ['postgres://db/x?ssl=true&keepalives=0', { tls: { mode: 'require' }, login: { keep_alive: 0 } }],
  ['postgres://db/x?sslrootcert=system', { tls: { mode: 'verify-full' } }],
  [
    'postgres://db/x?options=endpoint%3Dep-1%20-cA.b%3D1%20--work-mem%3D9MB',
    { otherOptions: 'endpoint=ep-1', settings: { 'a.b': '1', work_mem: '9MB' } },
  ],
])('reads %s', (url, expected) => {
  expect(parsePostgresUrl(url, {})).toMatchObject(expected)
})

test('the URL comes before its service, and that before the environment', () => {
  const file = join(tempFolder('service'), 'services')
  writeFileSync(file, '[other]\r\nuser=no\r\n\r\n[app]\r\n# user=no\r\nhost=b\r\ndbname=b\r\n')
  const env = { PGSERVICEFILE: file, PGHOST: 'c', PGUSER: 'c', PGSSLMODE: 'require' }
  expect(parsePostgresUrl('postgres:///a?service=app', env)).toMatchObject({
    location: 'postgres://b/a',
    login: { user: 'c' },
    tls: { mode: 'require' },
  })
})

test.each([
  'mysql://me:secret@db/pico',
  'postgres://me:secret/x@db/pico',
  'postgres://me:1?secret@db/pico',
  'postgres://me:secret@db:port/pico',
  'postgres://me:secret@db:99999/pico',
  'postgres://me:secret@a,b/pico?port=1,2,3',
  'postgres://me:secret@db/pico?synchronousCommit=maybe',
  'postgres://me:secret@db/pico?allowUnsafe',
  'postgres://me:secret@db/pico?sslmode=required',
  'postgres://me:secret@db/pico?sslmode=prefer&sslrootcert=system',
  'postgres://me:secret@db/pico?connect_timeout=5s',
  'postgres://me:secret@db/pico?gssencmode=require',
  'postgres://me:secret@db/pico?requirepeer=postgres',
  'postgres://me:secret@db/pico?service=none',
])('refuses %s without repeating it', (url) => {
  expect(() => parsePostgresUrl(url, {})).toThrow(/^(?!.*secret).*Postgres URL/)
})
