import assert from 'node:assert/strict'
import * as wire from '../../../packages/protocol/dist/index.js'
import { badInput, unlessRefused } from '../refusals.js'

export const seeds = () => [
  '{"records":[{"body":"é\\n\\ud83d\\ude00","key_b64":"YWJjZA==","headers":{"a":null}}]}',
  '{"records":[{"body":null,"headers":[{"name":"n","value_b64":"YQ"}]},{"body":"😀"}]}',
  '[{"seq":1,"timestamp":2,"body":"a"}, -1.5e+3, true, false, [[]]]',
]

const plain = (records) => JSON.stringify(records, (_, it) => (it?.buffer ? [...it] : it))

/** The scanner agrees with `JSON.parse`, and a batch decodes in steps as it does whole. */
export async function fuzz(data) {
  const attempt = (work) => unlessRefused(badInput, work)
  const parsed = await attempt(() => [wire.parseJson(wire.withoutBom(data))])
  const elements = await attempt(() => wire.splitJson(data))
  assert.equal(elements === undefined, parsed === undefined)
  if (Array.isArray(parsed?.[0])) assert.equal(elements.length, parsed[0].length)

  await attempt(() => wire.decodeReadJson(data))
  const whole = await attempt(() => wire.decodeAppendJson(data))
  const step = 1 + (data.length % 40)
  const stepped = await attempt(() => wire.runSteps(wire.decodeAppendJsonInSteps(data, step)))
  // A field that is given twice hides its first value from `JSON.parse`, but not from the steps.
  const refusedMore = !stepped && whole && hasRepeatedFrame(data)
  if (!refusedMore) assert.equal(plain(stepped), plain(whole))
}

function hasRepeatedFrame(data) {
  let outer = 0
  let deepest = 0
  const note = (_, depth) => {
    outer += Number(depth === 1)
    deepest = Math.max(deepest, depth)
  }
  new wire.JsonScanner(wire.withoutBom(data), note, Infinity).step()
  return outer > 2 || deepest > wire.jsonDepthMax
}
