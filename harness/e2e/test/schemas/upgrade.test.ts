import { execFileSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { tempFolder } from '@picomq/harness-services'
import { expect, onTestFinished, test } from 'vitest'
import { startNode } from '../../src/index.js'
import { caller } from '../groups/helpers.js'

// The archive has /readings, checked by {"properties": {"value": {"type": "number"}}, "required": ["ts"]},
// and the subject "old" with the first of the two records below.
const archive = fileURLToPath(new URL('stored-by-0.1.0.tar.gz', import.meta.url))
const spellings = [
  { type: 'record', name: 'R', namespace: 'a', fields: [{ name: 'n', type: { type: 'int' } }] },
  { type: 'record', name: 'a.R', fields: [{ name: 'n', type: 'int' }] },
].map((schema) => ({ schema: JSON.stringify(schema) }))

test('what 0.1.0 bound and registered keeps its meaning', async () => {
  const folder = tempFolder('schemas')
  execFileSync('tar', ['-xzf', archive, '-C', folder])
  const node = await startNode({ folder, args: ['--schema-registry', 'file://./schemas'] })
  onTestFinished(() => node.kill())
  const call = caller(node.url)
  const post = async (body) =>
    (await fetch(`${node.url}/readings`, { method: 'POST', body: Buffer.from(body) })).status
  const statuses = async () => [await post('7'), await post('{"ts": 1, "value": 7}')]

  const headers = { 'pico-schema': 'reading', 'pico-schema-validate': 'true' }
  expect((await fetch(`${node.url}/readings`, { method: 'PUT', headers })).status).toBe(200)
  const binding = { schema: 'reading', schemaValidate: true }
  await call('PATCH', '/_streams/readings', binding)
  expect(await statuses()).toEqual([200, 400])
  await call('PATCH', '/_streams/readings', { schema: null })
  await call('PATCH', '/_streams/readings', binding)
  expect((await statuses())[1]).toBe(200)

  const idOf = async (path, body) =>
    (await call('POST', `/_registry/subjects/${path}`, body)).body.id
  expect(await idOf('old', spellings[1])).toBe(1)
  expect(await idOf('old/versions', spellings[1])).toBe(1)
  expect(await idOf('new/versions', spellings[0])).toBe(1)
})
