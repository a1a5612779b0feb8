import { expect, test } from 'vitest'
import { formatDsOffset, parseDsOffset, parsePosition, topicTagOf } from './positions.js'

const tag = topicTagOf('f'.repeat(32))
const offsets = [0, 1, 9, 10, 99, 100, 2 ** 32, 7e15]

test('offsets sort as text, after those that name no topic and whatever their topic', () => {
  const texts = offsets.map((offset, at) => formatDsOffset(offset, topicTagOf(`${9 - at}`)))
  expect(texts.toSorted().map((text) => parseDsOffset(text).offset)).toEqual(offsets)
  expect(formatDsOffset(2 ** 40, undefined) < texts[0]).toBe(true)
})

test.each(offsets)('adding 1 to the second half of offset %i changes nothing', (offset) => {
  const [first, second] = formatDsOffset(offset, tag).split('_')
  const added = String(Number.parseInt(second, 10) + 1).padStart(second.length, '0')
  expect(parseDsOffset(`${first}_${added}`)).toEqual({ offset, tag })
})

test.each([
  ['7', undefined],
  [`7:${tag}`, tag],
  ['0000000000000000_0000000000000007', undefined],
  [`1000000000000007_${tag}000`, tag],
])('%s is offset 7', (text, tag) => expect(parsePosition(text)).toEqual({ offset: 7, tag }))

test.each(['-1', 'now', '7', `${formatDsOffset(1, tag)}\n`, '0000000000000000_9999999999999999'])(
  '%j is not a Durable Streams offset',
  (text) => expect(parseDsOffset(text)).toBeUndefined(),
)
