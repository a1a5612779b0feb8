import { readFileSync } from 'node:fs'
import { parseJson } from '@picomq/connector-sdk'
import { expect, test } from 'vitest'
import { ConnectorState } from './connector-state.js'

test.each([1, 2])('state of format %i opens whole, and is saved as format 2', async (format) => {
  const text = readFileSync(
    new URL(`../../test/fixtures/state-${format}.json`, import.meta.url),
    'utf8',
  )
  const saved = []
  const state = await ConnectorState.load(
    { load: async () => text, save: async (_, next) => saved.push(next) },
    'k',
  )
  expect([state.topics.get('/orders'), state.batches.get('5f0c-0')]).toEqual(['5f0c', [10, 19]])
  await state.save()
  expect(saved.map(parseJson)).toEqual([{ starts: {}, spreads: {}, ...parseJson(text), format: 2 }])
})

test('changes made during a write share the next one, also when it fails', async () => {
  const writes = []
  const save = (_, text) => new Promise((resolve, reject) => writes.push({ text, resolve, reject }))
  const state = await ConnectorState.load({ load: async () => undefined, save }, 'k')
  const first = state.save()
  await expect.poll(() => writes).toHaveLength(1)
  const later = [1, 2].map((source) => Object.assign(state, { source }).save())
  writes[0].reject(new Error('disk full'))
  await expect(first).rejects.toThrow('disk full')
  await expect.poll(() => writes).toHaveLength(2)
  writes[1].resolve()
  await Promise.all(later)
  expect(writes.map(({ text }) => JSON.parse(text).source)).toEqual([undefined, 2])
})
