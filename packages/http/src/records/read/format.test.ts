import { encodeReadBinary, encodeRecordJson } from '@picomq/protocol'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { eventsFormat as dsEvents } from '../ds/events.js'
import { formatOf } from '../ds/messages.js'
import { eventsFormat, formats } from '../pico/formats.js'
import { joinPieces } from './format.js'
import { weightOf } from './slice.js'

const text = fc.string({ unit: fc.constantFrom('a', ' ', '"', '\r', '\n', 'é', '😀', '\0') })
const bytes = fc.option(
  fc.oneof(
    text.map((it) => Buffer.from(it)),
    fc.uint8Array(),
  ),
)
const record = fc.record({
  offset: fc.nat(),
  timestampMs: fc.integer(),
  key: bytes,
  body: bytes,
  headers: fc.array(fc.record({ name: text, value: bytes }), { maxLength: 2 }),
})
const ds = (contentType) =>
  dsEvents(
    { bodyAt: async () => Buffer.of(13) },
    { topic: { id: '0'.repeat(32), contentType } },
    '1',
  )

test.each([
  ['json', formats.json, (records) => Buffer.from(`[${records.map(encodeRecordJson)}]`)],
  ['binary', formats.binary, encodeReadBinary],
  ['raw', formats.raw],
  ['events', eventsFormat('tag')],
  ['messages', formatOf('application/json')],
  ['text events', ds('text/plain')],
  ['JSON events', ds('application/json')],
  ['binary events', ds('image/png')],
])('a streamed answer in the form %s has the bytes of a whole one', async (_, format, encode) => {
  const property = fc.asyncProperty(
    fc.array(record, { minLength: 1 }),
    fc.constantFrom(3, 6, 150, 300),
    async (records, pieceBytes) => {
      const weight = records.reduce((sum, each) => sum + weightOf(each), 0)
      const slice = { records, weight, span: { offset: 1, nextOffset: 2, upToDate: true } }
      const whole = Buffer.from(joinPieces(await format.pieces(slice, Infinity)))
      const pieces = [...(await format.pieces(slice, pieceBytes))].map((it) => Buffer.from(it))
      expect(Buffer.concat(pieces).toString('latin1')).toBe(whole.toString('latin1'))
      if (encode) expect(whole.equals(encode(records))).toBe(true)
      if (format.length) expect(format.length(slice)).toBe(whole.length)
    },
  )
  await fc.assert(property, { seed: 5, numRuns: 150 })
})
