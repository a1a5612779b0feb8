import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { connect as connectHttp2, constants } from 'node:http2'
import { get as getHttps } from 'node:https'
import { connect } from 'node:net'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { Connections, MemoryBudget, silentLogger } from '@picomq/common'
import { missing, runProgram, tempFolder } from '@picomq/harness-services'
import { expect, onTestFinished, test } from 'vitest'
import { bindHttp } from '../src/index.js'
import { listen } from './listen.js'

const tellVersion = (request, response) => response.end(request.httpVersion)
const closeOf = (emitter) => new Promise((resolve) => emitter.on('close', resolve))
const dial = ({ port }) => connect(port, '127.0.0.1').on('error', () => {})

function http2Session(url, options) {
  const session = connectHttp2(url, options).on('error', () => {})
  onTestFinished(() => session.destroy())
  return session
}

async function selfSigned() {
  const folder = tempFolder('tls')
  const args = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert
    -subj /CN=test -addext subjectAltName=IP:127.0.0.1`.split(/\s+/)
  await runProgram({ command: 'openssl', args, cwd: folder })
  return { cert: readFileSync(join(folder, 'cert')), key: readFileSync(join(folder, 'key')) }
}

test('one port speaks both versions, and answers 503 until it has a handler', async () => {
  const listener = await listen()
  expect((await fetch(listener.url)).status).toBe(503)
  const events = await fetch(listener.url, { headers: { accept: 'text/event-stream' } })
  expect([events.status, await events.text()]).toEqual([200, 'retry: 1000\n\n'])

  listener.serve(tellVersion)
  expect(await (await fetch(listener.url)).text()).toBe('1.1')
  expect(await text(http2Session(listener.url).request())).toBe('2.0')
})

test('a first byte that could begin either version decides nothing', async () => {
  const listener = await listen(tellVersion)
  const socket = dial(listener)
  socket.write('P')
  await fetch(listener.url)
  socket.write('UT / HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n')
  expect(await text(socket)).toMatch(/^HTTP\/1.1 200.*1\.1$/s)
})

test('a port in use is one line', async () => {
  const { port } = await listen()
  await expect(bindHttp({ host: '127.0.0.1', port })).rejects.toThrow(
    `cannot listen on 127.0.0.1:${port}: the port is in use`,
  )
})

test.skipIf(missing('openssl'))('TLS serves both versions, and reloads its files', async () => {
  const [first, second] = await Promise.all([selfSigned(), selfSigned()])
  const listener = await listen(tellVersion, { tls: first })
  const [response] = await once(getHttps(listener.url, { ca: first.cert }), 'response')
  expect(await text(response)).toBe('1.1')

  expect(() => listener.reloadTls({ cert: second.cert, key: first.key })).toThrow('cannot use')
  expect(await text(http2Session(listener.url, { ca: first.cert }).request())).toBe('2.0')
  listener.reloadTls(second)
  expect(await text(http2Session(listener.url, { ca: second.cert }).request())).toBe('2.0')
})

const limits = { headersTimeoutMs: 100, requestTimeoutMs: 200, idleTimeoutMs: 200 }

test.each([
  ['nothing', '', ''],
  ['headers', 'GET / HTTP/1.1\r\nHost: x\r\nSlow: ', 'x'],
  ['a body', 'POST / HTTP/1.1\r\nHost: x\r\nContent-Length: 1000000\r\n\r\n', 'x'],
  ['an HTTP/2 preface alone', 'PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n', ''],
])('a connection that sends %s too slowly is closed', async (_what, start, drip) => {
  const socket = dial(await listen((request) => request.resume(), { limits })).resume()
  socket.write(start)
  const dripping = setInterval(() => socket.write(drip), 20)
  await closeOf(socket)
  clearInterval(dripping)
  expect(socket.destroyed).toBe(true)
})

test('a slow HTTP/2 body is cancelled, while a slow response is left alone', async () => {
  const responses = []
  const listener = await listen(
    (request, response) => responses.push(response) && request.resume(),
    { limits: { ...limits, headersTimeoutMs: 200, idleTimeoutMs: 60_000 } },
  )
  const session = http2Session(listener.url)
  const whole = session.request({ ':method': 'POST' }).end('x')
  const slow = session.request({ ':method': 'POST' }).resume()
  await closeOf(slow)
  expect(slow.rstCode).toBe(constants.NGHTTP2_CANCEL)
  responses[0].end('late')
  expect(await text(whole)).toBe('late')
})

test('connections past the limit are closed', async () => {
  const listener = await listen(tellVersion, {
    connections: new Connections(new MemoryBudget(), { max: 1, remedy: '' }, silentLogger),
  })
  await text(http2Session(listener.url).request())
  await expect(fetch(listener.url)).rejects.toThrow('fetch failed')
})

test('a close lets requests finish, and waits for no idle connection', async () => {
  const responses = []
  const listener = await listen((_request, response) => responses.push(response))
  const idle = [dial(listener).resume(), http2Session(listener.url)].map(closeOf)
  const answers = [
    fetch(listener.url).then((response) => response.text()),
    text(http2Session(listener.url).request()),
  ]
  await expect.poll(() => responses.length, { timeout: 30_000 }).toBe(2)

  const closed = listener.close(600_000)
  await Promise.all(idle)
  for (const response of responses) response.end('done')
  expect(await Promise.all(answers)).toEqual(['done', 'done'])
  await closed
})
