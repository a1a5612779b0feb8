import { expect, test, vi } from 'vitest'
import { destinations, FatalError, pathSafe, renderTemplate, rewriteName } from './index.js'

test('fills the topic and its segments, and reads no placeholder in them', () => {
  expect(renderTemplate('{topic_segment[0]}-{topic_segment[-1]}/{topic}', 'a.b.c')).toBe(
    'a-c/a.b.c',
  )
  expect(renderTemplate('x{topic}', '/{topic}$&')).toBe('x/{topic}$&')
  expect(() => renderTemplate('{topic_segment[2]}', 'a.b')).toThrow(FatalError)
})

test('rewrites names and path steps', () => {
  expect(rewriteName('9 lives.😀')).toBe('_9_lives__')
  expect(['..', '', '/a/../b'].map(pathSafe)).toEqual(['_', '_', '_a_.._b'])
})

test('prepares a literal at once, a template once per name, and again after a failure', async () => {
  const prepare = vi.fn(async (name) => name.toUpperCase())
  await destinations('fixed', prepare)
  const destinationOf = await destinations('{topic_segment[0]}', prepare)
  expect(prepare).toHaveBeenCalledTimes(1)
  prepare.mockRejectedValueOnce(new Error('away'))
  await expect(destinationOf('a.x')).rejects.toThrow('away')
  expect(await Promise.all(['a.x', 'a.y'].map(destinationOf))).toEqual(['A', 'A'])
  expect(prepare).toHaveBeenCalledTimes(3)
})

test('of two names that only rewriting makes one, the older topic keeps it', async () => {
  const open = (template) =>
    destinations(template, async (name) => name, {
      rename: rewriteName,
      knownTopics: () => ['short', 't.a-b'],
    })
  const tableOf = await open('{topic_segment[1]}')
  await expect(tableOf('t.a_b')).rejects.toThrow(/"t.a-b" and "t.a_b" would be mixed in "a_b"/)
  expect(await Promise.all(['t.a-b', 'u.a-b'].map(tableOf))).toEqual(['a_b', 'a_b'])
})
