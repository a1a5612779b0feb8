import { silentLogger } from '@picomq/common'
import { expect, test } from 'vitest'
import { SteadyClock } from './steady-clock.js'

const year = 365 * 86_400_000
const start = 50 * year

/** `error()` is how far the node's time is from the true one. */
function machine(shiftMs = 0) {
  const it = { shiftMs, runMs: 0, sleptMs: 0 }
  const trueMs = () => start + it.runMs + it.sleptMs
  const clock = new SteadyClock({
    clock: { now: () => trueMs() + it.shiftMs, monotonic: () => it.runMs },
    logger: silentLogger,
    uptimeMs: () => it.runMs + it.sleptMs,
  })
  const error = (afterMs = 0) => {
    it.runMs += afterMs
    return clock.now() - trueMs()
  }
  return Object.assign(it, { clock, error })
}

test.each([year, -year, 5000])('a short jump of %i ms is ignored', (jumpMs) => {
  const it = machine()
  it.error(60_000)
  it.shiftMs = jumpMs
  expect([it.error(), it.error(30_000)]).toEqual([0, 0])
  it.shiftMs = 0
  expect(it.error()).toBe(0)
})

test('a clock that has been set is followed after ten minutes', () => {
  const it = machine(-year)
  it.shiftMs = 0
  expect([it.error(), it.error(599_000), it.error(1000)]).toEqual([-year, -year, 0])
})

test('a start on a wrong clock is doubted, and follows its correction at once', () => {
  const it = machine(year)
  it.clock.compareWith(start)
  expect([it.error(2000), it.clock.doubted]).toEqual([year, true])
  it.shiftMs = 0
  expect([it.error(), it.error(30_000), it.clock.doubted]).toEqual([0, 0, false])
})

test('a young node does not stay in the past that it has followed', () => {
  const it = machine()
  it.error(1000)
  it.shiftMs = -year
  expect([it.error(), it.error(1000)]).toEqual([0, -year])
  it.shiftMs = 0
  expect(it.error()).toBe(0)
})

test('a suspended machine has not jumped', () => {
  const it = machine()
  it.sleptMs = 8 * 3_600_000
  expect(it.error()).toBe(0)
})
