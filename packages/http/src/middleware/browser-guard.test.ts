import { expect, test } from 'vitest'
import { createBrowserGuard } from './browser-guard.js'

function visit(rules, headers, method = 'GET') {
  const set = {}
  const response = { setHeader: (name, value) => Object.assign(set, { [name]: value }), end() {} }
  const guard = createBrowserGuard({ authRequired: false, ...rules })
  guard({ method, headers: { host: '127.0.0.1:4437', ...headers } }, response)
  return set['access-control-allow-origin']
}

test.each([
  [{}, { origin: 'http://localhost:5173' }],
  [{}, { origin: 'http://[::1]:5173', host: '[::1]:4437' }],
  [{}, { origin: 'http://192.0.2.7:4437', host: '192.0.2.7:4437' }],
  [{}, { origin: 'http://[2001:db8::7]', host: '[2001:db8::7]' }],
  [{ corsOrigins: ['HTTPS://App.example:443/'] }, { origin: 'https://app.example' }],
  [{ corsOrigins: ['*'] }, { origin: 'null' }],
  [{ allowedHosts: ['Pico.example'] }, { origin: 'http://localhost', host: 'pico.example:80' }],
])('%j admits %j', (rules, headers) => {
  expect(visit(rules, headers)).toBe(headers.origin)
})

test.each([
  [{ origin: 'null' }, "--cors-origin '*'"],
  [{ origin: 'http://localhost.example' }, '--cors-origin'],
  [{ origin: 'http://127.0.0.1.example' }, '--cors-origin'],
  [{ origin: 'http://app.example' }, '--cors-origin'],
  [{ host: 'rebound.example:4437' }, '--allowed-host rebound.example'],
  [{ host: 'rebound.example:4437', origin: 'http://rebound.example:4437' }, '--allowed-host'],
])('%j is refused', (headers, flag) => {
  expect(() => visit({ corsOrigins: ['https://app.example'] }, headers)).toThrow(flag)
})

test('a preflight is always answered, but allows only an allowed origin', () => {
  const headers = { origin: 'https://app.example', host: 'pico.example' }
  expect(visit({}, headers, 'OPTIONS')).toBeUndefined()
  expect(visit({ authRequired: true }, headers, 'OPTIONS')).toBe('*')
})

test('with auth, origins and hosts are limited only if some are named', () => {
  const stray = { origin: 'https://stray.example', host: 'stray.example' }
  const guarded = { authRequired: true, ownHosts: ['pico'] }
  expect(visit(guarded, stray)).toBe('*')
  expect(() =>
    visit({ ...guarded, corsOrigins: ['https://app.example'] }, { origin: stray.origin }),
  ).toThrow('--cors-origin')
  expect(() => visit({ ...guarded, allowedHosts: ['pico.example'] }, stray)).toThrow(
    '--allowed-host',
  )
  expect(
    visit({ ...guarded, allowedHosts: ['pico.example'] }, { ...stray, host: 'pico:4437' }),
  ).toBe('*')
})
