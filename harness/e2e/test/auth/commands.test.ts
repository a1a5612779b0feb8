import { once } from 'node:events'
import { statSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { tempFolder } from '@picomq/harness-services'
import { afterAll, beforeAll, expect, test } from 'vitest'
import type { TestNode } from '../../src/index.js'
import { asRoot, call, picoOn, rootToken, startWithAuth } from './support.js'

let node: TestNode

beforeAll(async () => {
  node = await startWithAuth()
})
afterAll(() => node?.kill())

test.concurrent('login keeps a token in a private file, until logout', async () => {
  const folder = tempFolder('config')
  const env = { PICO_CONFIG: join(folder, 'config.json') }
  const pico = (line, stdin) => picoOn(node, line.split(' '), { env, stdin })
  expect(await pico('auth login', 'hunter2\n')).toMatchObject({ code: 2 })
  expect(await pico('auth login', `\ufeff${rootToken}\r\n`)).toMatchObject({ code: 0 })
  expect(statSync(join(folder, 'config.tokens.json')).mode & 0o777).toBe(0o600)

  const status = await pico('auth status --json')
  expect(JSON.parse(status.stdout)).toMatchObject({ tokenId: 'root', accepted: true })
  expect(status.stdout).not.toContain(rootToken)
  await pico('auth logout')
  expect(await pico('auth status')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('pico auth login'),
  })
})

const admin = (line) => picoOn(node, ['admin', ...line.split(' '), '--token', rootToken])

test.concurrent('a token is issued from flags, listed and revoked', async () => {
  const { stdout } = await admin(
    'token issue svc/ingest --allow stream:read,Append --topic-prefix logs/ --topic audit --expires-in 2h',
  )
  const token = stdout.trim()
  expect((await call('GET', `${node.url}/logs/none`, { token })).status).toBe(404)
  const { tokens } = (await asRoot('GET', `${node.adminUrl}/admin/tokens?prefix=svc/`)).json
  expect(tokens[0].scope).toEqual({
    streams: [{ exact: '/audit' }, { prefix: '/logs/' }],
    groups: { stream: { read: true } },
    ops: ['append'],
    audiences: ['pico'],
    expiresAtMs: expect.closeTo(Date.now() + 7_200_000, -5.5),
  })
  expect((await admin('token ls')).stdout).toMatch(
    /^svc\/ingest +\S+Z +pico +\/audit,\/logs\/\* +stream:read,append$/m,
  )
  expect(await admin('token revoke svc/ingest')).toMatchObject({ code: 0 })
  expect((await call('GET', `${node.url}/logs/none`, { token })).status).toBe(401)
})

test.concurrent('a scope comes from a file, and a mistake is named', async () => {
  const file = join(tempFolder('scope'), 'scope.json')
  writeFileSync(file, '\ufeff{\r\n"ops": ["node_read"],\r\n"audiences": ["admin"]\r\n}\r\n')
  const { token } = JSON.parse((await admin(`token issue ops --scope ${file} --json`)).stdout)
  expect((await call('GET', `${node.adminUrl}/admin/nodes`, { token })).status).toBe(200)
  expect(await admin('token issue x --allow write')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('"write", which is not one of read, head'),
  })
})

test.concurrent('a saved token goes only to the endpoints that it was saved for', async ({
  onTestFinished,
}) => {
  const seen = []
  const other = createServer(({ headers }, response) => {
    seen.push(headers.authorization)
    response.writeHead(401).end()
  }).listen(0, '127.0.0.1')
  onTestFinished(() => other.close())
  await once(other, 'listening')
  const url = `http://127.0.0.1:${other.address().port}`
  const env = { PICO_CONFIG: join(tempFolder('config'), 'config.json') }
  const pico = (line, stdin) => picoOn(node, line.split(' '), { env, stdin })
  await pico('auth login', rootToken)
  const [own, ...others] = await Promise.all(
    ['admin nodes', `--endpoint ${url} ls`, `admin nodes --admin-endpoint ${url}`].map((line) =>
      pico(line),
    ),
  )
  expect(own.code).toBe(0)
  for (const { stderr } of others) expect(stderr).toContain(`saved token is for ${node.url}`)
  expect(seen).toEqual([undefined, undefined])
})

test.concurrent('revoking a token revokes those that it issued, unless they are kept', async () => {
  const scope = {
    tokens: [{ prefix: 'chain/' }],
    ops: ['issue_token', 'list_tokens'],
    audiences: ['admin'],
  }
  const url = `${node.adminUrl}/admin/tokens`
  const chain = [rootToken]
  for (const id of 'abcd') {
    const json = { id: `chain/${id}`, scope }
    chain.push((await call('POST', url, { token: chain.at(-1), json })).json.token)
  }
  const statuses = () =>
    Promise.all(chain.map(async (token) => (await call('GET', url, { token })).status))
  await admin('token revoke chain/b --keep-issued')
  expect(await statuses()).toEqual([200, 200, 401, 200, 200])
  await admin('token revoke chain/a')
  expect(await statuses()).toEqual([200, 401, 401, 401, 401])
})
