import { createServer, isIPv6, type Server, type Socket } from 'node:net'
import { createSecureContext, createServer as createTlsServer, Server as TlsServer } from 'node:tls'
import { messageOf, PicoError } from '@picomq/common'
import {
  type Listener,
  type ListenOptions,
  listen,
  socketOptions,
  type TlsFiles,
} from '@picomq/common/listening'
import { createHttp1 } from './http1.js'
import { createHttp2 } from './http2.js'
import { peekPreface } from './preface.js'
import { answerStarting } from './starting.js'
import { defaultListenerLimits, type ListenerLimits, type RequestHandler } from './types.js'

export interface BindOptions extends ListenOptions {
  readonly limits?: Partial<ListenerLimits>
}

export interface HttpListener extends Listener {
  readonly url: string
  /** Until this is called, every request is answered `503`. */
  serve(handler: RequestHandler): void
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
  /** Cleartext connections that have sent nothing yet. Browsers open them ahead of need. */
  const silent = new WeakSet<Socket>()

  const handOver = (socket: Socket, isHttp2: boolean): void => {
    silent.delete(socket)
    if (closed) socket.destroy()
    else (isHttp2 ? http2 : http1).accept(socket)
  }
  const server: Server = options.tls
    ? createTlsServer(
        {
          ...socketOptions,
          ...options.tls,
          ALPNProtocols: ['h2', 'http/1.1'],
          handshakeTimeout: limits.headersTimeoutMs,
        },
        (socket) => handOver(socket, socket.alpnProtocol === 'h2'),
      )
    : createServer({ ...socketOptions, allowHalfOpen: true }, (socket) => {
        silent.add(socket)
        peekPreface(socket, limits.headersTimeoutMs, (isHttp2) => handOver(socket, isHttp2))
      })

  const host = isIPv6(options.host) ? `[${options.host}]` : options.host
  const listening = await listen(server, options, 'a connection').catch((cause) => {
    http1.stop()
    const fault = bindFaults[(cause as NodeJS.ErrnoException).code ?? ''] ?? messageOf(cause)
    throw new PicoError('unavailable', `cannot listen on ${host}:${options.port}: ${fault}`, {
      cause,
    })
  })

  async function close(graceMs: number): Promise<void> {
    const done = listening.close(graceMs, () => http2.stop())
    for (const socket of listening.sockets) if (silent.has(socket)) socket.destroy()
    http1.drain()
    http2.drain()
    await done
    http1.stop()
  }

  const { port } = listening
  return {
    url: `${options.tls ? 'https' : 'http'}://${host}:${port}`,
    port,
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
