import { createServer } from 'node:http'
import type { Carrier, ListenerLimits, RequestHandler } from './types.js'

const drainPollMs = 25

export function createHttp1(limits: ListenerLimits, handler: RequestHandler): Carrier {
  let draining: NodeJS.Timeout | undefined
  const server = createServer(
    {
      headersTimeout: limits.headersTimeoutMs,
      requestTimeout: limits.requestTimeoutMs,
      keepAliveTimeout: limits.idleTimeoutMs,
      connectionsCheckingInterval: Math.ceil(limits.headersTimeoutMs / 10),
    },
    (request, response) => {
      if (draining) response.shouldKeepAlive = false
      handler(request, response)
    },
  )
  // This server never listens, and Node enforces its timeouts only from this event on.
  server.emit('listening')

  return {
    accept(socket) {
      const peeked = socket.read()
      server.emit('connection', socket)
      socket.resume()
      // Resuming takes a few ticks. A pause that the parser asked for meanwhile would be undone
      // without its knowledge, and the whole of the first body would be read into memory.
      if (peeked) queueMicrotask(() => socket.destroyed || socket.emit('data', peeked))
    },
    drain() {
      server.closeIdleConnections()
      draining = setInterval(() => server.closeIdleConnections(), drainPollMs)
    },
    stop() {
      clearInterval(draining)
      server.close()
    },
  }
}
