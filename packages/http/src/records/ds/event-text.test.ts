import fc from 'fast-check'
import { expect, test } from 'vitest'
import { lookBackBytes, needsLookBack, textAfter } from './event-text.js'

test('text is the same wherever it is cut, and looks back only when it says so', () => {
  const unit = fc.constantFrom('a', '\r', '\n', 'é', '€', '😀')
  const sizes = fc.infiniteStream(fc.integer({ min: 1, max: 5 }))
  const property = fc.property(fc.string({ unit }), sizes, (text, cuts) => {
    const bytes = Buffer.from(text)
    let joined = ''
    for (let at = 0; at < bytes.length; ) {
      const part = bytes.subarray(at, at + cuts.next().value)
      const before = bytes.subarray(needsLookBack(part) ? Math.max(0, at - lookBackBytes) : at, at)
      joined += textAfter(before, part).replace(/\r\n?/g, '\n')
      at += part.length
    }
    expect(joined).toBe(text.replace(/\r\n?/g, '\n'))
  })
  fc.assert(property, { seed: 7, numRuns: 2000 })
})
