import { once } from 'node:events'
import { get, request } from 'node:http'
import { connect as connectHttp2 } from 'node:http2'
import { text } from 'node:stream/consumers'
import { expect, onTestFinished, test } from 'vitest'
import { ByteBudget } from '../src/exchange/byte-budget.js'
import { Outbox } from '../src/exchange/outbox.js'
import { RequestBody } from '../src/exchange/request-body.js'
import { listen } from './listen.js'

const mib = 1024 * 1024
const patiently = { timeout: 30_000 }

test('large bodies wait their turn, small ones pass them, and a long wait is refused', async () => {
  const budget = new ByteBudget({ bytesMax: 2 * mib, waitMaxMs: 50 })
  expect(budget.tryTake(2 * mib)).toBe(true)
  const first = budget.take(2 * mib)
  const second = budget.take(mib)
  expect(budget.tryTake(1024)).toBe(true)
  budget.give(1024)
  budget.give(mib)
  expect(budget.tryTake(mib)).toBe(false)
  budget.give(mib)
  await first
  await expect(second).rejects.toMatchObject({ code: 'unavailable' })
})

test('a body that goes silent is refused, and gives its room back', async () => {
  const budget = new ByteBudget({ bytesMax: mib, waitMaxMs: 1000 })
  const { url } = await listen(async (incoming, response) => {
    const body = new RequestBody(incoming, { bytesMax: mib, silenceMaxMs: 100, budget })
    const error = await body.read().catch((thrown) => thrown)
    body.release()
    response.end(error.message)
  })
  const upload = request(url, { method: 'POST', headers: { 'content-length': mib } })
  upload.on('error', () => {}).write('part')
  const [response] = await once(upload, 'response')
  expect(await text(response)).toBe('the body stalled for 100 ms after 4 bytes')
  expect(budget.tryTake(mib)).toBe(true)
})

test('stalled readers shrink later pages, and are cut off once memory is short', async () => {
  const limits = { chunkBytes: 65_536, bytesMax: 40 * mib, stallMaxMs: 600_000 }
  const outbox = new Outbox(limits, new AbortController().signal)
  const shared = Buffer.alloc(32 * mib)
  const { url } = await listen((incoming, response) =>
    outbox.write(response, incoming.url === '/own' ? Buffer.alloc(32 * mib) : shared),
  )
  const session = connectHttp2(url).on('error', () => {})
  onTestFinished(() => session.destroy())
  const room = () => outbox.withRoom(16 * mib, async (bytes) => bytes)
  expect(await room()).toBe(16 * mib)

  await Promise.all([
    once(get(url), 'response'),
    once(
      session.request().on('error', () => {}),
      'response',
    ),
  ])
  expect(outbox.heldBytes).toBe(32 * mib)
  expect(await room()).toBe(65_536)

  await once(get(`${url}/own`), 'response')
  await expect.poll(() => outbox.heldBytes, patiently).toBeLessThanOrEqual(limits.bytesMax)
})
