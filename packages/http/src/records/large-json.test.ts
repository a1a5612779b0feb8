import fc from 'fast-check'
import { expect, test } from 'vitest'
import { messagesForm } from './ds/messages.js'
import { decodeInTurns } from './large-json.js'
import { jsonBatchForm } from './pico/write.js'

const outcome = async (decode) => {
  try {
    return await decode()
  } catch ({ message, details }) {
    return { message, recordIndex: details.recordIndex }
  }
}

const text = fc.string({ unit: fc.constantFrom('a', '"', '\\', ',', ']', '[', '}', 'é') })
const batches = fc.record({ records: fc.array(fc.record({ body: text, key: text })) })
const damage = fc.tuple(fc.nat(), fc.constantFrom('', '', ',', ']', '"', '],"records":[', ',]'))

test.each([
  ['a Durable Streams array', messagesForm, fc.array(fc.oneof(text, fc.jsonValue()))],
  ['a Pico batch', jsonBatchForm, batches],
])('%s decodes in runs as it does whole, damaged or not', async (_what, form, values) => {
  const property = fc.asyncProperty(
    values,
    fc.nat(1),
    damage,
    async (value, indent, [at, junk]) => {
      const json = JSON.stringify(value, null, indent)
      const cut = at % json.length
      const body = Buffer.from(`${json.slice(0, cut)}${junk}${json.slice(cut)}\r\n`)
      expect(await outcome(() => decodeInTurns(body, form, 4))).toEqual(
        await outcome(() => form.decode(body)),
      )
    },
  )
  await fc.assert(property, { seed: 11, numRuns: 200 })
})

test.each([
  [messagesForm, '\ufeff [1, 2, 3, 4, 5, 6]\n'],
  [jsonBatchForm, '{ "records": [{"body":"a"}, {"body":"b"}] }'],
])('no single decode sees the whole of a large body %#', async (form, json) => {
  const counts = []
  const decode = (run) => {
    counts.push(form.decode(run).length)
    return form.decode(run)
  }
  const records = await decodeInTurns(Buffer.from(json), { ...form, decode }, 4)
  expect(Math.max(...counts)).toBeLessThan(records.length)
})
