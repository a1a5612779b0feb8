import { gzipSync } from 'node:zlib'
import { connect } from '@picomq/client'
import { missing, type Postgres, startPostgres } from '@picomq/harness-services'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { type ClusterNode, send, startCluster, type TestCluster } from '../../src/index.js'
import { bodies, createOn, moveTo } from './helpers.js'

describe.skipIf(missing('postgres'))('a request for the stream of another node', () => {
  let postgres: Postgres
  let cluster: TestCluster
  let redirecting: ClusterNode
  let proxying: ClusterNode
  let local: ClusterNode
  beforeAll(async () => {
    postgres = await startPostgres()
    const args = (id) => [
      `--routing=${['redirect', 'proxy', 'local'][id - 1]}`,
      '--node-timeout-sec=60',
    ]
    cluster = await startCluster({ postgres, size: 3, args })
    ;[redirecting, proxying, local] = cluster.nodes
    await createOn(local, '/far')
  })
  afterAll(async () => {
    await cluster?.stop()
    await postgres.stop()
  })
  const post = (node, path, body, headers = {}) =>
    send(node.url + path, { method: 'POST', body, headers })

  test('is redirected with its path and query', async () => {
    await createOn(local, '/a%20b/%C3%A9')
    for (const path of ['/a%20b/%C3%A9?seq=0&count=1', '/_ds/a%20b/%C3%A9?offset=-1']) {
      const response = await send(redirecting.url + path)
      expect([response.status, response.headers.get('Location')]).toEqual([307, local.url + path])
    }
    expect((await post(redirecting, '/a%20b/%C3%A9', 'lost')).status).toBe(307)
    expect(await bodies(local, '/a%20b/%C3%A9')).toEqual([])
  })

  test('is relayed by a proxying node, and for a browser', async () => {
    const viaProxy = await post(proxying, '/far', 'one')
    expect([viaProxy.status, viaProxy.headers.get('Pico-Next-Seq')]).toEqual([200, '1'])
    const headers = { Origin: 'http://localhost:3000' }
    expect((await post(redirecting, '/far', 'two', headers)).status).toBe(200)
    expect(await bodies(local, '/far')).toEqual(['one', 'two'])
    const refused = await post(proxying, '/far', 'three', { 'Pico-Match-Seq': '0' })
    expect(refused.status).toBe(412)
  })

  test('is relayed if a redirect would lose its token, with its body decoded once', async () => {
    await createOn(local, '/guarded')
    const headers = { Authorization: 'Bearer t', 'Content-Encoding': 'gzip' }
    expect((await post(redirecting, '/guarded', gzipSync('one'), headers)).status).toBe(200)
    expect(await bodies(local, '/guarded')).toEqual(['one'])
    const keeping = { ...headers, Prefer: 'redirect' }
    expect((await post(redirecting, '/guarded', gzipSync('two'), keeping)).status).toBe(307)
  })

  test('is refused by a node that routes nothing', async () => {
    await createOn(proxying, '/near')
    const response = await post(local, '/near', 'lost')
    expect([response.status, response.headers.has('Retry-After')]).toEqual([503, true])
    expect(await bodies(proxying, '/near')).toEqual([])
  })

  test('follows the stream as it moves, when it is a relayed live read', async () => {
    await createOn(redirecting, '/live')
    const stream = connect('pico', proxying.url).stream('/live')
    const seen = []
    const owners = [local, proxying, redirecting]
    await stream.append(['first'])
    for await (const event of stream.subscribe('0')) {
      if (event.type !== 'data') continue
      seen.push(...event.records.map(({ body }) => Buffer.from(body).toString()))
      const next = owners.shift()
      if (next) await moveTo(next, '/live')
      await (next ? stream.append([`on ${next.id}`]) : stream.close())
    }
    expect(seen).toEqual(['first', 'on 3', 'on 2', 'on 1'])
  })
})
