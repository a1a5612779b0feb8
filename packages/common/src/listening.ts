import { once } from 'node:events'
import type { AddressInfo, Server, Socket } from 'node:net'
import { messageOf } from './errors.js'
import type { Logger } from './logger.js'
import type { Connections } from './memory/connections.js'

/** PEM text. */
export interface TlsFiles {
  readonly cert: string | Buffer
  readonly key: string | Buffer
}

export interface ListenOptions {
  readonly host: string
  /** 0 picks a free one. */
  readonly port: number
  readonly backlog?: number
  readonly tls?: TlsFiles
  /** Those that it has no room for are closed as they arrive. */
  readonly connections?: Connections
  readonly logger?: Logger
}

export interface Listener {
  readonly port: number
  /** For connections from now on. If the files are unusable it throws, and the old ones stay. */
  reloadTls(files: TlsFiles): void
  /** Stops accepting, and cuts off the requests that are still unanswered after `graceMs`. */
  close(graceMs?: number): Promise<void>
}

export interface Listening extends AddressInfo {
  readonly sockets: ReadonlySet<Socket>
  /** Stops accepting, and waits for the sockets. After `graceMs` it calls `late` and destroys them. */
  close(graceMs: number, late?: () => void): Promise<void>
}

export const socketOptions = { noDelay: true, keepAlive: true, keepAliveInitialDelay: 60_000 }

/** Binds `server`, or fails with Node's own error. `what` names one of its connections in the log. */
export async function listen(
  server: Server,
  { host, port, backlog, connections, logger }: ListenOptions,
  what: string,
): Promise<Listening> {
  const sockets = new Set<Socket>()
  server.on('connection', (socket) => {
    track(sockets, socket)
    if (connections?.admit(socket) === false) socket.destroy()
  })
  server.on('tlsClientError', (_error, socket: Socket) => socket.destroy())
  await once(server.listen({ host, port, backlog }), 'listening')
  server.on('error', (error) => {
    logger?.warn(`could not accept ${what}`, { error: messageOf(error) })
  })
  return {
    ...(server.address() as AddressInfo),
    sockets,
    async close(graceMs, late) {
      const deadline = setTimeout(() => {
        late?.()
        for (const socket of sockets) socket.destroy()
      }, graceMs)
      await new Promise((resolve) => server.close(resolve))
      clearTimeout(deadline)
    },
  }
}

/** Keeps `socket` in `set` until it closes. */
export function track(set: Set<Socket>, socket: Socket): void {
  set.add(socket)
  socket.on('error', () => socket.destroy()).on('close', () => set.delete(socket))
}
