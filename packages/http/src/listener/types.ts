import type { IncomingMessage, ServerResponse } from 'node:http'
import type { Http2ServerRequest, Http2ServerResponse } from 'node:http2'
import type { Socket } from 'node:net'

export type NodeRequest = IncomingMessage | Http2ServerRequest

export type NodeResponse = ServerResponse | Http2ServerResponse

export type RequestHandler = (request: NodeRequest, response: NodeResponse) => unknown

export interface ListenerLimits {
  readonly http2StreamsMax: number
  /** For a TLS handshake, for a connection's first bytes, and for an HTTP/1.1 request's headers. */
  readonly headersTimeoutMs: number
  /** For a whole request to arrive. Its response may take longer. */
  readonly requestTimeoutMs: number
  /** For a connection with no request under way. */
  readonly idleTimeoutMs: number
}

export const defaultListenerLimits: ListenerLimits = {
  http2StreamsMax: 1024,
  headersTimeoutMs: 20_000,
  requestTimeoutMs: 300_000,
  idleTimeoutMs: 75_000,
}

/** Serves one version of HTTP on sockets that something else accepted. */
export interface Carrier {
  accept(socket: Socket): void
  /** Closes each connection once its requests are answered. */
  drain(): void
  stop(): void
}
