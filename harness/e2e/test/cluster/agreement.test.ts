import { setTimeout as sleep } from 'node:timers/promises'
import {
  eventually,
  missing,
  type Postgres,
  startPostgres,
  tempFolder,
} from '@picomq/harness-services'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { runPico, startCluster, startNode } from '../../src/index.js'
import { admin, create, createOn, ownerOf, post } from './helpers.js'

const change = '--change-cluster-settings'
const quickBeat = ['--heartbeat-interval-sec=0.1', '--node-timeout-sec=20']

describe.skipIf(missing('postgres')).concurrent('nodes that disagree', { timeout: 120_000 }, () => {
  let postgres: Postgres
  beforeAll(async () => {
    postgres = await startPostgres()
  })
  afterAll(() => postgres.stop())

  /** One node, and a way to start a second. */
  async function start({ onTestFinished }, args) {
    const { nodes, metaUrl, storage, stop } = await startCluster({ postgres, size: 1, args })
    onTestFinished(stop)
    async function join(more, options = {}) {
      const node = await startNode({ metaUrl, storage, args: ['--node-id=2', ...more], ...options })
      onTestFinished(() => node.kill())
      return Object.assign(node, { id: 2 })
    }
    return { one: nodes[0], join }
  }

  test('do not start, and say why', async (context) => {
    const { one, join } = await start(context, [
      ...quickBeat,
      `--schema-registry=file://${tempFolder('schemas')}`,
    ])
    const ahead = [
      '--import',
      'data:text/javascript,const { now } = Date; Date.now = () => now() + 36e5',
    ]
    for (const [args, reason, options] of [
      [['--no-kafka'], 'runs with a Kafka listener, but this node has no Kafka listener'],
      [['--auth=required'], 'runs with --auth off, but this node has --auth required'],
      [['--auth=required', change], 'would refuse everybody'],
      [['--protocol=ds'], 'runs with --protocol pico'],
      [['--schema-registry=file://./other'], 'runs with --schema-registry at'],
      [[], 'but that of node 1 says', { nodeArgs: ahead }],
    ]) {
      await expect(join(args, options)).rejects.toThrow(reason)
    }
    expect((await admin(one, '/nodes')).nodes).toHaveLength(1)
  })

  test('leak nothing while auth is turned on, and keep it on', async (context) => {
    const { one, join } = await start(context, quickBeat)
    await createOn(one, '/secret')
    await post(one, '/secret', 'of another tenant')
    const live = await fetch(`${one.url}/secret?live=sse`)
    const token = (await runPico(['auth', 'generate', 'root'])).stdout.trim()
    const two = await join([
      ...quickBeat,
      '--auth=required',
      `--auth-bootstrap-token=${token}`,
      change,
    ])
    expect((await fetch(`${one.url}/secret`)).status).toBe(401)
    await live.text()

    const issued = await fetch(`${two.adminUrl}/admin/tokens`, {
      method: 'POST',
      headers: { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json' },
      body: JSON.stringify({
        id: 'acme',
        scope: {
          streams: [{ prefix: '/acme/' }],
          ops: ['read'],
          audiences: ['pico'],
          autoPrefixStreams: true,
        },
      }),
    })
    const headers = { Authorization: `Bearer ${(await issued.json()).token}` }
    for (const { url } of [one, two]) {
      await eventually(async () => (await fetch(`${url}/secret`, { headers })).status === 404)
    }

    await two.stop()
    await expect(one.restart()).rejects.toThrow('runs with --auth required')
    await one.restart({ args: [change] })
    expect((await fetch(`${one.url}/secret`)).status).toBe(200)
  })

  test('give every stream to a node with Kafka, while Kafka is turned on', async (context) => {
    const { one, join } = await start(context, [...quickBeat, '--no-kafka'])
    await createOn(one, '/old')
    const two = await join([...quickBeat, change])
    const names = ['/old', ...Array.from({ length: 12 }, (_, at) => `/new/${at}`)]
    await Promise.all(names.slice(1).map((name) => create(two, name)))
    for (const name of names) {
      await eventually(
        async () => (await post(two, name, 'x')).ok && (await ownerOf(two, name)) === 2,
      )
    }
  })

  test('are each judged by their own heartbeat', async (context) => {
    const { one, join } = await start(context, [
      '--heartbeat-interval-sec=0.3',
      '--node-timeout-sec=1.5',
    ])
    const two = await join(['--heartbeat-interval-sec=10', '--node-timeout-sec=60'])
    // Twice the timeout of node 1, in which node 2 must be seen to stay.
    await sleep(3000)
    expect((await admin(one, '/nodes')).nodes).toMatchObject([{ fenced: false }, { fenced: false }])
    expect(two.program.running()).toBe(true)
  })
})
