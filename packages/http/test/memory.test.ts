import { once } from 'node:events'
import { get, request } from 'node:http'
import { connect as connectHttp2 } from 'node:http2'
import { MemoryBudget } from '@picomq/common'
import { expect, onTestFinished, test } from 'vitest'
import { Exchange } from '../src/exchange/exchange.js'
import { Outbox } from '../src/exchange/outbox.js'
import { refuse } from '../src/middleware/failures.js'
import { listen } from './listen.js'

const mib = 1024 * 1024
const patiently = { timeout: 30_000 }

function takeBodies({ requests, unflushed }, checkIntervalMs) {
  return listen(async (incoming, response) => {
    const limits = { bytesMax: 32 * mib, share: requests, unflushed, checkIntervalMs }
    const exchange = new Exchange(incoming, response, 'pico', limits)
    await exchange.body().then(
      (body) => exchange.send(200, {}, Buffer.from(`${body.length}`)),
      (error) => refuse(exchange, error),
    )
    exchange.release()
  })
}

const declaring = (url, bytes) =>
  request(url, { method: 'POST', headers: { 'content-length': bytes } }).on('error', () => {})

test('a body is charged for what has arrived, not for what it declares', async () => {
  const memory = new MemoryBudget()
  const upload = declaring((await takeBodies(memory, 600_000)).url, 32 * mib)
  upload.write(Buffer.alloc(mib))
  await expect.poll(() => Math.round(memory.requests.held / mib), patiently).toBe(1)
  upload.destroy()
  await expect.poll(() => memory.requests.held, patiently).toBe(0)
})

test('bodies that do not fit together take turns, and all arrive', async () => {
  const memory = new MemoryBudget({ requests: mib })
  let most = 0
  memory.onTurnover(() => {
    most = Math.max(most, memory.requests.held)
  })
  const { url } = await takeBodies(memory, 600_000)
  const body = Buffer.alloc(4 * mib)
  const sent = Array.from({ length: 8 }, () => fetch(url, { method: 'POST', body }))
  for (const answer of sent) expect(await (await answer).text()).toBe(`${body.length}`)
  expect(most).toBeLessThan(6 * mib)
})

test('a sender below the rate is cut off, on either version of HTTP', async () => {
  const memory = new MemoryBudget()
  const { url } = await takeBodies(memory, 10)
  const session = connectHttp2(url).on('error', () => {})
  onTestFinished(() => session.destroy())
  const [one, two] = [declaring(url, mib), session.request({ ':method': 'POST' })]
  // It ends before the cut, since a write to the closed socket could fail before the answer is read.
  let left = 10
  const trickle = setInterval(() => left-- > 0 && [one, two].map((it) => it.write('x')), 5)
  onTestFinished(() => clearInterval(trickle))
  const closed = [one, two.on('error', () => {})].map(
    (upload) => new Promise((resolve) => upload.on('close', resolve)),
  )
  const answerOf = (body) => once(body, 'data').then(String)
  const answers = [once(one, 'response').then(([response]) => answerOf(response)), answerOf(two)]
  for (const answer of await Promise.all(answers)) {
    expect(answer).toContain('the body came at less than 1 KiB/s for 20 s')
  }
  await Promise.all(closed)
  expect(memory.requests.held).toBe(0)
})

test('stalled readers of one body are charged once, and are cut off once memory is short', async () => {
  const memory = new MemoryBudget({ responses: 40 * mib })
  const limits = { chunkBytes: 65_536, memory, stallMaxMs: 600_000 }
  const outbox = new Outbox(limits, new AbortController().signal)
  const shared = Buffer.alloc(32 * mib)
  const { url } = await listen((incoming, response) =>
    outbox.write(response, incoming.url === '/own' ? Buffer.alloc(32 * mib) : shared),
  )
  const session = connectHttp2(url).on('error', () => {})
  onTestFinished(() => session.destroy())

  await Promise.all([
    once(get(url), 'response'),
    once(
      session.request().on('error', () => {}),
      'response',
    ),
  ])
  expect(memory.responses.held).toBe(32 * mib)

  await once(get(`${url}/own`), 'response')
  await expect.poll(() => memory.responses.held, patiently).toBeLessThanOrEqual(40 * mib)
})
