import { expect, test } from 'vitest'
import { place } from './placement.js'

const streams = Array.from({ length: 12_000 }, (_, index) => ({
  name: `/orders/${index}`,
  partition: 0,
}))
const nodesWith = (...weight) =>
  weight.map((count, index) => ({ nodeId: index + 1, weight: count }))
const owners = (nodes) => streams.map((stream) => place(nodes, stream).nodeId)

test('shares follow weights', () => {
  const placed = owners(nodesWith(1, 2, 3, 0))
  const thousands = [1, 2, 3].map((id) =>
    Math.round(placed.filter((owner) => owner === id).length / 1000),
  )
  expect(thousands).toEqual([2, 4, 6])
  expect(placed).not.toContain(4)
})

test('a node that leaves changes only its own share', () => {
  const before = owners(nodesWith(1, 1, 1))
  const after = owners(nodesWith(1, 1))
  expect(new Set(before.filter((owner, index) => owner !== after[index]))).toEqual(new Set([3]))
})

test('somebody serves when every node is draining', () => {
  expect(new Set(owners(nodesWith(0, 0)))).toEqual(new Set([1, 2]))
})
