import { once } from 'node:events'
import { type AddressInfo, createServer, isIPv6, type Server, type Socket } from 'node:net'
import { createSecureContext, createServer as createTlsServer, Server as TlsServer } from 'node:tls'
import { type Connections, type Logger, messageOf, PicoError } from '@picomq/common'
import { createHttp1 } from './http1.js'
import { createHttp2 } from './http2.js'
import { isLoopbackHost } from './loopback.js'
import { peekPreface } from './preface.js'
import { answerStarting } from './starting.js'
import {
  defaultListenerLimits,
  type ListenerLimits,
  type RequestHandler,
  type TlsFiles,
} from './types.js'

export interface BindOptions {
  readonly host: string
  /** 0 picks a free one. */
  readonly port: number
  readonly backlog?: number
  readonly tls?: TlsFiles
  readonly limits?: Partial<ListenerLimits>
  /** Those that it has no room for are closed as they arrive. */
  readonly connections?: Connections
  readonly logger?: Logger
}

export interface HttpListener {
  readonly url: string
  readonly port: number
  /** Only this machine can reach it. */
  readonly loopback: boolean
  /** Until this is called, every request is answered `503`. */
  serve(handler: RequestHandler): void
  /** For connections from now on. If the files are unusable it throws, and the old ones stay. */
  reloadTls(files: TlsFiles): void
  /** Stops accepting, and cuts off the requests that are still unanswered after `graceMs`. */
  close(graceMs?: number): Promise<void>
}

const bindFaults: Record<string, string> = {
  EADDRINUSE: 'the port is in use',
  EACCES: 'this user may not bind that port',
  EADDRNOTAVAIL: 'this machine has no such address',
  ENOTFOUND: 'the host name is unknown',
}

/** Listens for HTTP/1.1 and HTTP/2 on one port, in the clear or over TLS. */
export async function bindHttp(options: BindOptions): Promise<HttpListener> {
  const limits = { ...defaultListenerLimits, ...options.limits }
  if (options.tls) checkTls(options.tls)

  let handler = answerStarting
  let closed: Promise<void> | undefined
  const dispatch: RequestHandler = (request, response) => handler(request, response)
  const http1 = createHttp1(limits, dispatch)
  const http2 = createHttp2(limits, dispatch)
  const sockets = new Set<Socket>()
  /** Cleartext connections that have sent nothing yet. Browsers open them ahead of need. */
  const silent = new Set<Socket>()

  const handOver = (socket: Socket, isHttp2: boolean): void => {
    silent.delete(socket)
    if (closed) socket.destroy()
    else (isHttp2 ? http2 : http1).accept(socket)
  }
  const socketOptions = { noDelay: true, keepAlive: true, keepAliveInitialDelay: 60_000 }
  const server: Server = options.tls
    ? createTlsServer(
        {
          ...socketOptions,
          ...options.tls,
          ALPNProtocols: ['h2', 'http/1.1'],
          handshakeTimeout: limits.headersTimeoutMs,
        },
        (socket) => handOver(socket, socket.alpnProtocol === 'h2'),
      ).on('tlsClientError', (_error, socket) => socket.destroy())
    : createServer({ ...socketOptions, allowHalfOpen: true }, (socket) => {
        silent.add(socket)
        peekPreface(socket, limits.headersTimeoutMs, (isHttp2) => handOver(socket, isHttp2))
      })
  server.on('connection', (socket: Socket) => {
    if (options.connections?.admit(socket) === false) socket.destroy()
    sockets.add(socket)
    socket.on('error', () => socket.destroy())
    socket.on('close', () => {
      sockets.delete(socket)
      silent.delete(socket)
    })
  })

  const host = isIPv6(options.host) ? `[${options.host}]` : options.host
  try {
    server.listen({ host: options.host, port: options.port, backlog: options.backlog })
    await once(server, 'listening')
  } catch (cause) {
    http1.stop()
    const fault = bindFaults[(cause as NodeJS.ErrnoException).code ?? ''] ?? messageOf(cause)
    throw new PicoError('unavailable', `cannot listen on ${host}:${options.port}: ${fault}`, {
      cause,
    })
  }
  server.on('error', (error) => {
    options.logger?.warn('could not accept a connection', { error: messageOf(error) })
  })

  async function close(graceMs: number): Promise<void> {
    const done = new Promise((resolve) => server.close(resolve))
    for (const socket of silent) socket.destroy()
    http1.drain()
    http2.drain()
    const deadline = setTimeout(() => {
      http2.stop()
      for (const socket of sockets) socket.destroy()
    }, graceMs)
    await done
    clearTimeout(deadline)
    http1.stop()
  }

  const { address, port } = server.address() as AddressInfo
  return {
    url: `${options.tls ? 'https' : 'http'}://${host}:${port}`,
    port,
    loopback: isLoopbackHost(address),
    serve(next) {
      handler = next
    },
    reloadTls(files) {
      checkTls(files)
      if (server instanceof TlsServer) server.setSecureContext(files)
    },
    close(graceMs = 10_000) {
      closed ??= close(graceMs)
      return closed
    },
  }
}

function checkTls(files: TlsFiles): void {
  try {
    if (files.cert.length === 0 || files.key.length === 0) throw new Error('a file is empty')
    createSecureContext(files)
  } catch (cause) {
    const message = `cannot use the TLS certificate and key: ${messageOf(cause)}`
    throw new PicoError('bad_request', message, { cause })
  }
}
