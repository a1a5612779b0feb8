import { STATUS_CODES } from 'node:http'
import { messageOf } from '@picomq/connector-sdk'
import { Hono } from 'hono'
import { HTTPException } from 'hono/http-exception'
import { connectorTypes } from '../config/definition-schema.js'
import { DefinitionFolder } from '../definitions/folder.js'
import { manifest } from '../manifest.js'
import { connectorRoutes, summaryOf } from './connector-routes.js'
import { forwardedRoutes } from './forwarded-routes.js'
import { crossOrigin, guard } from './guard.js'
import { type Api, refuse } from './shared.js'
import { versionRoutes } from './version-routes.js'

function statsOf({ fleet, metrics }: Api): object {
  const { user, system } = process.cpuUsage()
  const [sources, sinks] = [fleet.census('source'), fleet.census('sink')]
  return {
    version: manifest.version,
    process_id: process.pid,
    uptime_seconds: process.uptime(),
    memory_bytes: process.memoryUsage.rss(),
    cpu_seconds: (user + system) / 1e6,
    sources_total: sources.total,
    sources_running: sources.running,
    sinks_total: sinks.total,
    sinks_running: sinks.running,
    connectors: fleet.members.map((member) => ({
      type: member.entry.type,
      ...summaryOf(member),
      ...metrics.meterOf(member.entry).totals,
    })),
  }
}

export function createApp(api: Api, loopback: boolean): Hono {
  const { settings, definitions, metrics, secrets } = api
  const app = new Hono({ strict: false })
  if (settings.http.cors.enabled) app.use(crossOrigin(settings.http))
  app.use(guard(settings.http, loopback))

  app.get('/', (context) => context.text(`PicoMQ connectors ${manifest.version}\n`))
  app.get('/health', (context) => context.json({ status: 'healthy' }))
  app.get('/stats', (context) => context.json(statsOf(api)))
  if (settings.http.metrics.enabled) {
    app.get(settings.http.metrics.endpoint, async (context) =>
      context.body(await metrics.registry.metrics(), 200, {
        'content-type': metrics.registry.contentType,
      }),
    )
  }
  for (const type of connectorTypes) {
    const configs =
      definitions instanceof DefinitionFolder
        ? versionRoutes(api, definitions, type)
        : forwardedRoutes(api, definitions, type)
    app.route(`/${type}s`, connectorRoutes(api, type)).route(`/${type}s`, configs)
  }

  app.notFound(({ req }) => refuse(404, `there is no ${req.method} ${req.path}`))
  app.onError((error, context) => {
    const status = error instanceof HTTPException ? error.status : 500
    const code = STATUS_CODES[status]?.toLowerCase().replaceAll(' ', '_')
    return context.json({ error: code, message: secrets.redact(messageOf(error)) }, status)
  })
  return app
}
