import { PicoError } from '@picomq/common'
import { GroupError } from '@picomq/server'
import { expect, test } from 'vitest'
import { errorCodes } from './raw-client.js'
import { stagedNode } from './staged-node.js'

// Java's client retries only some codes in each response, and gives up at the others.

test('a producer id is asked for again while the database is away', async () => {
  const node = await stagedNode()
  node.stage.nextProducerId = () => Promise.reject(new PicoError('unavailable', 'away'))
  const client = await node.connect()
  expect(await client.send('InitProducerId', { transactionalId: null })).toMatchObject({
    errorCode: errorCodes.COORDINATOR_LOAD_IN_PROGRESS,
    producerId: -1,
  })
})

test('a sync to a group that is loading leads to a new join', async () => {
  const node = await stagedNode()
  node.stage.groups.sync = () => Promise.reject(new GroupError('loading', 'still reading'))
  const client = await node.connect()
  expect((await client.send('SyncGroup')).errorCode).toBe(errorCodes.REBALANCE_IN_PROGRESS)
})

test('a fetch that meets the slow deletion of an expired topic is sent again', async () => {
  const node = await stagedNode()
  node.stage.opening = () => Promise.reject(new PicoError('outcome_unknown', 'still deleting'))
  const client = await node.connect()
  expect((await client.fetch('t', 0)).errorCode).toBe(errorCodes.NOT_LEADER_OR_FOLLOWER)
})

test('offsets are asked for again while the database is away', async () => {
  const node = await stagedNode()
  node.stage.groups.allOffsets = () => Promise.reject(new PicoError('unavailable', 'away'))
  const answer = await (await node.connect()).send('OffsetFetch', { topics: null }, 7)
  expect(answer.errorCode).toBe(errorCodes.COORDINATOR_LOAD_IN_PROGRESS)
})
