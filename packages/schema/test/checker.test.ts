import { expect, onTestFinished, test } from 'vitest'
import { SchemaChecker } from '../src/index.js'
import { sourceOf } from './helpers.js'

function checkerWith(limits) {
  const checker = new SchemaChecker(limits)
  onTestFinished(() => checker.close())
  return checker
}

const values = (...bodies) =>
  bodies.map((body) => ({ key: null, body: body === null ? null : Buffer.from(body) }))
const numbers = sourceOf('JSON', { type: 'number' })

test('names the first bad record, and lets a null value pass but not a null key', async () => {
  const checker = checkerWith({})
  expect(await checker.check(numbers, 'envelope', values('1', null))).toBeUndefined()
  expect(await checker.check(numbers, 'envelope', values('1', null, '"a"', '[]'))).toEqual({
    index: 2,
    message: 'in its value, it must be number',
  })
  const keyed = sourceOf('JSON', { properties: { key: true } })
  expect(await checker.check(keyed, 'envelope', values('1'))).toEqual({
    index: 0,
    message: 'it has no key',
  })

  const lists = sourceOf('JSON', { items: { $ref: '#' } })
  expect(await checker.check(lists, 'envelope', values('['.repeat(1e5) + ']'.repeat(1e5)))).toEqual(
    {
      index: 0,
      message: 'in its value, it is nested too deep',
    },
  )

  const spaced = sourceOf('JSON', '{ "type" :\r\n"number" }')
  expect(await checker.compile(spaced, 'envelope')).toEqual(
    await checker.compile(numbers, 'envelope'),
  )
  await expect(checker.compile(sourceOf('AVRO', '"nope"'), 'envelope')).rejects.toMatchObject({
    code: 'bad_request',
    message: 'undefined type name: nope',
  })
})

test('a check that never ends is stopped, while other schemas are served', async () => {
  const checker = checkerWith({ deadlineMs: 3000 })
  const slow = sourceOf('JSON', { pattern: '^(a+)+$' })
  await Promise.all([slow, numbers].map((source) => checker.check(source, 'envelope', values('1'))))

  const order = []
  const stuck = checker.check(slow, 'envelope', values(`"${'a'.repeat(80)}!"`)).catch((error) => {
    order.push('stuck')
    return error
  })
  const queued = checker.check(slow, 'envelope', values('"aa"'))
  await checker.check(numbers, 'envelope', values('1')).then(() => order.push('other'))
  expect(await stuck).toMatchObject({
    code: 'schema_violation',
    message: expect.stringMatching(/over 3000 ms/),
  })
  expect(order).toEqual(['other', 'stuck'])
  expect(await queued).toBeUndefined()
})

test('a record that fills the heap is refused, and the next is checked', async () => {
  const checker = checkerWith({ heapMiB: 32, deadlineMs: 50_000 })
  const huge = values(`[${'{},'.repeat(1_000_000)}{}]`)
  await expect(checker.check(numbers, 'envelope', huge)).rejects.toThrow(
    'it took over 32 MiB to check',
  )
  expect(await checker.check(numbers, 'envelope', values('1'))).toBeUndefined()
})
