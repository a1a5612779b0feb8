import { expect, test } from 'vitest'
import { Rescues } from './rescues.js'

/** Gives the first second at which the other node is due, of the minute that it is watched for. */
async function dueAt({ failsUntil, ownOutageUntil = 0 }) {
  let second = 0
  const probe = async () => {
    if (second < ownOutageUntil) throw new Error('the bucket is down')
  }
  const rescues = new Rescues({ monotonic: () => second * 1000 }, probe)
  for (; second < 60; second++) {
    const other = { id: 'other', timeoutMs: 5000, storeFailing: second < failsUntil }
    if (rescues.review([other]).has('other')) return second
    await new Promise(setImmediate)
  }
}

test('a node that alone cannot write is due after its timeout', async () => {
  expect(await dueAt({ failsUntil: 60 })).toBe(6)
  expect(await dueAt({ failsUntil: 4 })).toBeUndefined()
})

test('nothing moves while no node can write, nor while the other is slower to notice the end', async () => {
  expect(await dueAt({ failsUntil: 60, ownOutageUntil: 60 })).toBeUndefined()
  expect(await dueAt({ failsUntil: 35, ownOutageUntil: 20 })).toBeUndefined()
  expect(await dueAt({ failsUntil: 60, ownOutageUntil: 20 })).toBe(51)
})
