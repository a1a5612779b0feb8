import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { tempFolder } from '@picomq/harness-services'
import { expect, onTestFinished, test } from 'vitest'
import { runPico, startNode } from '../../src/index.js'
import { call, issue, rootToken } from './support.js'

const required = ['--auth', 'required']

test('tokens outlive a restart, and the bootstrap token must stay the same', {
  timeout: 120_000,
}, async () => {
  const file = join(tempFolder('token'), 'root.token')
  // As Windows PowerShell saves it.
  writeFileSync(file, `\ufeff${rootToken}\r\n`, 'utf16le')
  const args = [...required, '--auth-bootstrap-token-file', file, '--log-level', 'debug']
  const node = await startNode({ args })
  onTestFinished(() => node.kill())
  const scope = { streams: [{ prefix: '/' }], ops: ['list'], audiences: ['pico'] }
  const token = await issue(node, { ...scope, expiresAtMs: Date.now() + 3_600_000 })
  expect((await call('GET', `${node.url}/?token=${token}`)).status).toBe(200)

  await node.restart()
  await node.restart({ args: required })
  for (const each of [token, rootToken]) {
    expect((await call('GET', `${node.url}/`, { token: each })).status).toBe(200)
  }
  expect((await call('GET', `${node.url}/`)).status).toBe(401)

  const data = join(node.folder, 'data')
  const stored = readdirSync(data).map((name) => readFileSync(join(data, name), 'latin1'))
  const secret = token.split('.')[1]
  for (const form of [secret, Buffer.from(secret, 'base64url').toString('hex')]) {
    expect([node.logs(), ...stored].some((text) => text.includes(form))).toBe(false)
  }

  const other = ['--auth-bootstrap-token', rootToken.replace('.A', '.B')]
  await expect(node.restart({ args: [...required, ...other] })).rejects.toThrow(
    `another secret is stored under the bootstrap token's id "root"`,
  )
})

test.concurrent('a replaced bootstrap token stays revoked, and locks nobody out', async ({
  onTestFinished,
}) => {
  const withBootstrap = (token) => ({ args: [...required, '--auth-bootstrap-token', token] })
  const node = await startNode(withBootstrap(rootToken))
  onTestFinished(() => node.kill())
  const app = await issue(node, { streams: [{ prefix: '/' }], ops: ['list'], audiences: ['pico'] })
  const token = `bmV3.${'B'.repeat(42)}A`
  await node.restart(withBootstrap(token))
  const revoke = (query) => call('DELETE', `${node.adminUrl}/admin/tokens/root${query}`, { token })
  expect(await revoke('')).toMatchObject({
    status: 409,
    text: expect.stringContaining('--keep-issued'),
  })
  expect((await revoke('?keep_issued=true')).status).toBe(204)

  await node.restart(withBootstrap(rootToken))
  const answers = [rootToken, token, app].map((token) => call('GET', `${node.url}/`, { token }))
  expect((await Promise.all(answers)).map(({ status }) => status)).toEqual([401, 200, 200])
  expect(node.logs()).toContain('the bootstrap token has been revoked')
})

test.concurrent('auth with no token at all does not start', async () => {
  await expect(startNode({ args: required })).rejects.toThrow('no token is stored')
})

test.concurrent.for([
  [['--auth-bootstrap-token', 'hunter2'], '--auth-bootstrap-token: that is not a token'],
  [['--auth-bootstrap-token-file', 'nowhere'], '--auth-bootstrap-token-file: ENOENT'],
  [['--tls-key', 'key.pem'], 'must be given together'],
])('%j exits 2', async ([args, message]) => {
  const { code, stderr } = await runPico(['serve', '--listen', '127.0.0.1:0', ...args])
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)])
  expect(stderr).not.toContain('hunter2')
})
