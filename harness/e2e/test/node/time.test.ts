import { setTimeout as sleep } from 'node:timers/promises'
import { eventually } from '@picomq/harness-services'
import { expect, test } from 'vitest'
import { spawnPico, startNode } from '../../src/index.js'
import { bodies, create, post } from '../cluster/helpers.js'

const year = 365 * 86_400_000
/** Each SIGUSR2 moves the node's clock a year ahead, or back. */
const jumpingClock = (ahead) => [
  '--import',
  `data:text/javascript,const { now } = Date; let ahead = ${ahead}; Date.now = () => now() + ahead * ${year}; process.on('SIGUSR2', () => { ahead = 1 - ahead; console.error('ahead: ' + ahead) })`,
]

async function moveClock(node, ahead) {
  process.kill(node.program.pid, 'SIGUSR2')
  await eventually(() => node.program.logs().includes(`ahead: ${ahead}`))
}

async function stampErrorMs(node, body) {
  const response = await post(node, '/kept', body)
  expect(response.status).toBe(200)
  return Math.abs(Number(response.headers.get('pico-timestamp')) - Date.now())
}

test.concurrent('a clock that is a year ahead deletes nothing, and does not stick', async ({
  onTestFinished,
}) => {
  const node = await startNode({ nodeArgs: jumpingClock(0), args: ['--wal-upload-interval-ms=50'] })
  onTestFinished(() => node.kill())
  await create(node, '/kept', { 'Pico-Retention-Ms': '86400000' })
  await create(node, '/idle', { 'Pico-TTL': '3600' })
  await create(node, '/dated', {
    'Pico-Expires-At': new Date(Date.now() + 86_400_000).toISOString(),
  })
  await post(node, '/kept', 'before')
  const heads = () =>
    Promise.all(
      ['/idle', '/dated'].map(
        async (name) => (await fetch(node.url + name, { method: 'HEAD' })).status,
      ),
    )

  await moveClock(node, 1)
  expect(await stampErrorMs(node, 'during')).toBeLessThan(60_000)
  // Upkeep looks for work every second, and must be seen to find none.
  await sleep(2000)
  expect(await heads()).toEqual([200, 200])
  await moveClock(node, 0)

  await node.restart({ nodeArgs: jumpingClock(1) })
  await post(node, '/kept', 'at a start')
  await sleep(2000)
  expect(await heads()).toEqual([200, 503])
  await moveClock(node, 0)
  expect(await stampErrorMs(node, 'after')).toBeLessThan(60_000)
  expect(await heads()).toEqual([200, 200])
  expect(await bodies(node, '/kept')).toEqual(['before', 'during', 'at a start', 'after'])
})

test.concurrent('a TTL waits for a node that is stopped', async ({ onTestFinished }) => {
  const node = await startNode()
  onTestFinished(() => node.kill())
  await create(node, '/followed', { 'Pico-TTL': '30' })
  await post(node, '/followed', 'first')
  const tail = spawnPico(['tail', '/followed', '-f', '--endpoint', node.url])
  onTestFinished(() => tail.kill())
  await eventually(() => tail.stdout().includes('first'))

  // As if it had been stopped for five minutes.
  await node.restart({
    nodeArgs: [
      '--import',
      'data:text/javascript,const { now } = Date; Date.now = () => now() + 300000',
    ],
  })
  expect((await post(node, '/followed', 'second')).status).toBe(200)
  await eventually(() => tail.stdout().includes('second'))
})
