import { readdirSync } from 'node:fs'
import { expect, test } from 'vitest'

test.each(readdirSync(new URL('targets', import.meta.url)))(
  'the fuzz target %s still fits the code, and passes its own seeds',
  async (file) => {
    const { seeds, fuzz } = await import(new URL(`targets/${file}`, import.meta.url).href)
    const inputs = await seeds()
    expect(inputs.length).toBeGreaterThan(0)
    for (const input of inputs) await fuzz(Buffer.from(input))
  },
)
