import { EventEmitter } from 'node:events'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { MemoryBudget, memorySizesFor } from './budget.js'
import { Connections } from './connections.js'
import { SenderPace } from './sender-pace.js'

const mib = 1024 * 1024

beforeEach(() => vi.useFakeTimers())
afterEach(() => vi.useRealTimers())

function holding(share, bytes) {
  const account = share.open()
  expect(account.tryTake(bytes)).toBe(true)
  return account
}

test.each([256, 512, 1024, 65_536])('the shares of a limit of %i MiB fit in it', (limit) => {
  const { total, ...shares } = memorySizesFor(limit * mib)
  expect(total).toBeLessThan(limit * mib)
  expect(Object.values(shares).reduce((sum, bytes) => sum + bytes)).toBeLessThanOrEqual(total)
})

test('large claims wait in order, smaller ones pass them, and a long wait is refused', async () => {
  const { requests } = new MemoryBudget({ requests: 16 * mib })
  const alone = holding(requests, 100 * mib)
  const first = requests.open().reserve(10 * mib)
  const second = requests.open().reserve(3 * mib)
  holding(requests, mib).close()
  holding(requests, 70_000).close()
  alone.close()
  await first
  const refused = expect(second).rejects.toThrow('no memory left for request bodies')
  await vi.advanceTimersByTimeAsync(10_000)
  await refused
  expect([requests.held, requests.contended]).toEqual([10 * mib, false])
})

test('of bodies that fill the share halfway through, one at a time goes on', async () => {
  const { requests } = new MemoryBudget({ requests: 8 * mib })
  const [one, two] = [holding(requests, 3 * mib), holding(requests, 3 * mib)]
  expect(one.goOn()).toBeUndefined()
  const turn = two.goOn()
  expect(turn).toBeInstanceOf(Promise)

  const pace = new SenderPace()
  const faults = [1, 2, 3].map(() => pace.add(100_000) ?? pace.check(one))
  expect(faults).toEqual([undefined, undefined, expect.stringContaining('512 KiB/s for 3 s')])
  one.close()
  await turn
})

test('large writes stop short of the unflushed limit, ask for a flush, and get in after it', async () => {
  const { unflushed } = new MemoryBudget({ unflushed: 64 * mib })
  let flushed = () => {}
  const flush = () =>
    new Promise((resolve) => {
      flushed = resolve
    })
  unflushed.engine = { unflushedBytes: 36 * mib, flush }
  const first = holding(unflushed, 8 * mib)
  const waiting = unflushed.open().reserve(8 * mib)
  expect([unflushed.admits(100), unflushed.short]).toEqual([true, true])
  unflushed.engine.unflushedBytes = 0
  flushed()
  await waiting
  first.close()
  expect(unflushed.held).toBe(8 * mib)
})

test('a shared value is made once, lingers, and gives way when its room is needed', async () => {
  const { decoding, unpackedBatches } = new MemoryBudget({ decoding: 16 * mib })
  const make = vi.fn(async (account) => account.reserve(10 * mib))
  const uses = [unpackedBatches.use('a', make), unpackedBatches.use('a', make)]
  for (const use of uses) use.leave(2000)
  unpackedBatches.use('a', make).leave(2000)
  expect([make.mock.calls.length, decoding.held]).toEqual([1, 10 * mib])
  holding(decoding, 5 * mib)
  expect(decoding.held).toBe(5 * mib)
})

test('live reads leave connections for others, and over HTTP/2 take memory alone', () => {
  const [budget, warn] = [new MemoryBudget(), vi.fn()]
  const connections = new Connections(budget, { max: 8, remedy: 'more' }, { warn }, { max: 16 })
  const holders = Array.from({ length: 16 }, () => new EventEmitter())
  const sockets = holders
    .slice(0, 8)
    .map((it) => connections.admit(it) && connections.admitLiveRead())
  expect(sockets).toEqual([...Array(7).fill(true), false])
  expect(connections.admit(new EventEmitter())).toBe(false)
  const streams = holders.slice(8).map((stream) => connections.admitLiveRead(stream))
  expect(streams).toEqual([...Array(7).fill(true), false])
  expect(warn.mock.calls).toEqual([['refusing connections, since there may be only 8: more']])
  for (const holder of holders) holder.emit('close')
  expect(budget.room).toBe(budget.bytesMax)
})

test('a claim beyond its share waits while other shares fill the budget', async () => {
  const { decoding, groups } = new MemoryBudget({ total: 64 * mib, decoding: mib })
  const other = holding(groups, 60 * mib)
  const waiting = decoding.open().reserve(30 * mib)
  expect(decoding.held).toBe(0)
  other.close()
  await waiting
  expect(decoding.held).toBe(30 * mib)
})
