// Azure and GCS are played by a replacement for fetch, so nothing leaves this process.
import { createHmac, generateKeyPairSync, verify } from 'node:crypto'
import { batchOf, openConnector } from '@picomq/harness-connector-contract'
import { afterEach, expect, test, vi } from 'vitest'
import definition from '../src/index.js'

afterEach(() => vi.unstubAllGlobals())

const { privateKey, publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 })
const signedHeaders =
  `content-encoding content-language content-length content-md5 content-type date
  if-modified-since if-match if-none-match if-unmodified-since range`.split(/\s+/)
const azure = {
  table_uri: 'az://box/a b',
  azure_storage_account_name: 'me',
  azure_container_name: 'box',
}

function sharedKey(url, { method, headers, body }) {
  const all = { ...headers, 'content-length': body?.length }
  const own = Object.keys(all)
    .filter((name) => name.startsWith('x-ms-'))
    .sort()
  const lines = [
    method,
    ...signedHeaders.map((name) => all[name] ?? ''),
    ...own.map((name) => `${name}:${all[name]}`),
    `/me${url.pathname}`,
  ]
  return `SharedKey me:${createHmac('sha256', 'key').update(lines.join('\n')).digest('base64')}`
}

function grant({ body }) {
  const [header, claims, signature] = new URLSearchParams(body).get('assertion').split('.')
  const valid = verify(
    'sha256',
    Buffer.from(`${header}.${claims}`),
    publicKey,
    Buffer.from(signature, 'base64url'),
  )
  return Response.json({ access_token: valid ? 'granted' : 'refused', expires_in: 3600 })
}

test.for([
  {
    name: 'Azure with an account key',
    settings: { ...azure, azure_storage_account_key: btoa('key') },
    allows: (url, request) => request.headers.authorization === sharedKey(url, request),
  },
  {
    name: 'Azure with a SAS token',
    settings: { ...azure, azure_storage_sas_token: '?sig=a%2Bb' },
    allows: (url) => url.searchParams.get('sig') === 'a+b',
  },
  {
    name: 'GCS',
    settings: {
      table_uri: 'gs://box/a b',
      gcs_service_account_key: JSON.stringify({
        client_email: 'me',
        private_key: privateKey.export({ type: 'pkcs8', format: 'pem' }),
      }),
    },
    allows: (_, { headers }) => headers.authorization === 'Bearer granted',
  },
])('$name: writers that race each get a version', async ({ settings, allows }) => {
  const schemaString = JSON.stringify({ fields: [{ name: 'n', type: 'long', nullable: true }] })
  const first = `{"protocol":{"minWriterVersion":2}}\n${JSON.stringify({ metaData: { schemaString } })}`
  const objects = new Map([[`/box/a%20b/_delta_log/${'0'.repeat(20)}.json`, first]])
  vi.stubGlobal('fetch', async (url, request) => {
    if (new URL(url).pathname.endsWith('/token')) return grant(request)
    if (!allows(url, request)) return new Response('', { status: 403 })
    const found = objects.get(url.pathname)
    if (request.method === 'GET') return new Response(found, { status: found ? 200 : 404 })
    if (found && request.headers['if-none-match'] === '*') return new Response('', { status: 409 })
    if (found && request.headers['x-goog-if-generation-match'] === '0')
      return new Response('', { status: 412 })
    objects.set(url.pathname, request.body)
    return new Response('', { status: 201 })
  })
  const sinks = await Promise.all([0, 1].map(() => openConnector(definition, settings)))
  await Promise.all(sinks.map((sink, partition) => sink.write(batchOf([{ n: 0 }], { partition }))))
  expect([...objects.keys()].filter((key) => key.endsWith('.json'))).toHaveLength(3)
})

test('a network fault names the address and its cause', async () => {
  vi.stubGlobal('fetch', () =>
    Promise.reject(new TypeError('fetch failed', { cause: new Error('ENOTFOUND') })),
  )
  await expect(
    openConnector(definition, { ...azure, azure_storage_sas_token: 'sig=a' }),
  ).rejects.toThrow(/_last_checkpoint failed: ENOTFOUND$/)
})
