import { once } from 'node:events'
import { createServer, request } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { listenOnLoopback } from '@picomq/harness-services'
import { onTestFinished } from 'vitest'

let topics = 0

export const newName = () => `/client/${topics++}`

export const text = (bytes) => Buffer.from(bytes).toString()

export const numbers = (count, from = 0) => Array.from({ length: count }, (_, at) => `${from + at}`)

export async function collect(iterable) {
  const items = []
  for await (const item of iterable) items.push(item)
  return items
}

export async function bodiesOf(stream, from?, options?) {
  return (await collect(stream.records(from, options))).map(({ body }) => text(body))
}

/**
 * A relay in front of a real node, for the current test. `intercept` gets each request, with its
 * producer `seq` if it has one, and decides what happens by calling these:
 *
 * - `pass()` hands it to the node and the answer back
 * - `forward()` hands it to the node, and gives the answer without sending it
 * - `refuse(status, headers)` answers without the node, and `drop()` cuts the connection
 */
export async function startRelay(nodeUrl, intercept) {
  const server = createServer(async (incoming, outgoing) => {
    const { method, url, headers } = incoming
    const body = await buffer(incoming).catch(() => undefined)
    if (!body) return
    const forward = async (changes = {}) => {
      const [reply] = await once(
        request(nodeUrl + url, { method, headers: { ...headers, ...changes } }).end(body),
        'response',
      )
      return { status: reply.statusCode, headers: reply.headers, body: await buffer(reply) }
    }
    const pass = async (changes = {}) => {
      const reply = await forward(changes)
      outgoing.writeHead(reply.status, reply.headers).end(reply.body)
    }
    const seq = Number(headers['pico-producer-seq'] ?? headers['producer-seq'] ?? Number.NaN)
    const refuse = (status, extra?) => outgoing.writeHead(status, extra).end()
    await intercept({ method, seq, forward, pass, refuse, drop: () => outgoing.destroy() })
  })
  onTestFinished(() => server.close().closeAllConnections())
  return `http://127.0.0.1:${await listenOnLoopback(server)}`
}

/** A relay that treats the first request with this producer sequence in its own way. */
export function relayWithFault(nodeUrl, seq, fault) {
  let struck = false
  return startRelay(nodeUrl, (exchange) => {
    if (struck || exchange.seq !== seq) return exchange.pass()
    struck = true
    return fault(exchange)
  })
}
