import { once } from 'node:events'
import { connect, createServer, type Socket } from 'node:net'
import { listenOnLoopback } from './ports.js'

export interface TcpRelay {
  readonly port: number
  /** Where new connections go. */
  targetPort: number
  /** Drops every connection, and each new one until `restore`. */
  cut(): void
  /** Keeps connections open and accepts new ones, but passes nothing on until `restore`. */
  blackHole(): void
  /** Bytes that a black hole held back now arrive, late. Call `cut` first to lose them. */
  restore(): void
  stop(): Promise<void>
}

/** Relays a free loopback port to `targetPort` on loopback. */
export async function startTcpRelay(targetPort: number): Promise<TcpRelay> {
  const sockets = new Set<Socket>()
  let state: 'open' | 'cut' | 'black-hole' = 'open'

  function forward(from: Socket, to: Socket): void {
    sockets.add(from)
    from.on('data', (bytes) => {
      if (!to.write(bytes)) from.pause()
    })
    to.on('drain', () => {
      if (state === 'open') from.resume()
    })
    from.on('error', () => to.destroy())
    from.on('close', () => {
      sockets.delete(from)
      to.end()
    })
    if (state === 'black-hole') from.pause()
  }

  const server = createServer({ noDelay: true }, (client) => {
    if (state === 'cut') return void client.destroy()
    const target = connect({ port: relay.targetPort, host: '127.0.0.1', noDelay: true })
    forward(client, target)
    forward(target, client)
  })

  function enter(next: typeof state, act: (socket: Socket) => void): void {
    state = next
    for (const socket of sockets) act(socket)
  }
  const cut = (): void => enter('cut', (socket) => socket.destroy())

  const relay: TcpRelay = {
    port: await listenOnLoopback(server),
    targetPort,
    cut,
    blackHole: () => enter('black-hole', (socket) => socket.pause()),
    restore: () => enter('open', (socket) => socket.resume()),
    async stop() {
      cut()
      await once(server.close(), 'close')
    },
  }
  return relay
}
