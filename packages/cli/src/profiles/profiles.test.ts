import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, test, vi } from 'vitest'
import { resolveTarget, tokenFor } from '../target.js'

const folder = mkdtempSync(join(tmpdir(), 'pico-profiles-'))
afterAll(() => rmSync(folder, { recursive: true }))

function targetOf(content) {
  const path = join(folder, 'config.json')
  vi.stubEnv('PICO_CONFIG', path)
  writeFileSync(path, content)
  writeFileSync(join(folder, 'config.tokens.json'), '{"version": 1, "tokens": {"prod": "t"}}')
  return resolveTarget({})
}

const version1 = `{
  "version": 1,
  "current": "prod",
  "profiles": { "prod": { "endpoint": "https://a.test/, b.test:1", "protocol": "DS", "http2": true } }
}`

test.each([
  ['plain', version1],
  ['with a BOM and CRLF', `\ufeff${version1.replaceAll('\n', '\r\n')}`],
  ['typed loosely', version1.replace('1,', '"1",').replace('"prod",', '" prod ",')],
  ['in UTF-16', Buffer.from(`\ufeff${version1}`, 'utf16le')],
])('a version 1 file opens %s', (_form, content) => {
  const target = targetOf(content)
  expect(target).toMatchObject({
    endpoints: ['https://a.test', 'http://b.test:1'],
    protocol: 'ds',
    http2: true,
  })
  expect(tokenFor(target, target.endpoints).token).toBe('t')
  expect(tokenFor(target, target.adminEndpoints).token).toBeUndefined()
  expect(tokenFor(target, ['https://a.test', 'http://a.test']).token).toBeUndefined()
})

test.each([
  ['{"version": 2}', 'has version 2'],
  ['{\n"current": "a",\n}', 'not valid JSON at line 3'],
  ['{"profiles": {"a": {"endpiont": "x"}}}', 'profile "a", "endpiont"'],
  ['{"profile": {}}', 'has "profile"'],
  ['{"current": "gone"}', 'no profile "gone"'],
])('%j is refused', (content, message) => {
  expect(() => targetOf(content)).toThrow(message)
})
