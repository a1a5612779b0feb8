import { once } from 'node:events'
import { createServer } from 'node:http'
import { createServer as createSecureServer } from 'node:https'
import type { AddressInfo } from 'node:net'
import { getRequestListener } from '@hono/node-server'
import { naming, readText } from '../config/files.js'
import { isLoopback } from '../config/settings-schema.js'
import { createApp } from './app.js'
import type { Api } from './shared.js'

export async function listen(api: Api): Promise<{ url: string; close(): void }> {
  const { address, tls } = api.settings.http
  const server = tls.enabled
    ? await naming('http.tls', async () => {
        const [cert, key] = await Promise.all(
          [tls.cert_file, tls.key_file].map((file = '') => readText(file)),
        )
        return createSecureServer({ cert, key })
      })
    : createServer()
  const colon = address.lastIndexOf(':')
  const [host, port] = [address.slice(0, colon), Number(address.slice(colon + 1))]
  await naming('http.address', () =>
    once(server.listen(port, host.replace(/^\[|\]$/g, '')), 'listening'),
  )
  const bound = server.address() as AddressInfo
  const app = createApp(api, isLoopback(bound.address))
  // Connectors share this process, and expect Node's own Request and Response.
  server.on('request', getRequestListener(app.fetch, { overrideGlobalObjects: false }))
  return {
    url: `${tls.enabled ? 'https' : 'http'}://${host}:${bound.port}`,
    close: () => server.close().closeAllConnections(),
  }
}
