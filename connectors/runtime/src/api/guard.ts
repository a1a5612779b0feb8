import { createHash, timingSafeEqual } from 'node:crypto'
import type { MiddlewareHandler } from 'hono'
import { cors } from 'hono/cors'
import { isLoopback, type Settings } from '../config/settings-schema.js'
import { refuse } from './shared.js'

type Http = Settings['http']

function hostnameOf(url: string): string {
  return URL.canParse(url) ? new URL(url).hostname : ''
}

function isListed({ cors }: Http, origin: string): boolean {
  const same = (listed: string): boolean =>
    listed === '*' || listed.replace(/\/$/, '').toLowerCase() === origin
  return cors.enabled && cors.allowed_origins.some(same)
}

function digestOf(text: string): Buffer {
  return createHash('sha256').update(text).digest()
}

/** A definition can load code, so whoever may change one must hold the key or be on this machine. */
export function guard(http: Http, loopback: boolean): MiddlewareHandler {
  return ({ req }, next) => {
    if (http.api_key) {
      const open = req.path === '/' || req.path === '/health'
      if (
        !open &&
        !timingSafeEqual(digestOf(req.header('api-key') ?? ''), digestOf(http.api_key))
      ) {
        refuse(401, 'this needs the API key, in the api-key header')
      }
    } else if (loopback) {
      // A web page can post to loopback, and can point a name of its own at it.
      const [host, origin] = [req.header('host') ?? '', req.header('origin')]
      if (!isLoopback(hostnameOf(`http://${host}`)))
        refuse(403, `set http.api_key to answer to "${host}"`)
      if (origin !== undefined && !isLoopback(hostnameOf(origin)) && !isListed(http, origin)) {
        refuse(403, `set http.api_key or http.cors.allowed_origins to serve pages at ${origin}`)
      }
    } else if (req.method !== 'GET' && req.method !== 'HEAD') {
      refuse(403, 'beyond loopback, only GET works until http.api_key is set')
    }
    return next()
  }
}

export function crossOrigin(http: Http): MiddlewareHandler {
  const { allowed_methods, allowed_headers, exposed_headers, allow_credentials } = http.cors
  const headers = cors({
    origin: (origin) => (isListed(http, origin) ? origin : null),
    allowMethods: allowed_methods.length > 0 ? allowed_methods : ['GET', 'POST', 'PUT', 'DELETE'],
    allowHeaders: allowed_headers,
    exposeHeaders: exposed_headers,
    credentials: allow_credentials,
  })
  return (context, next) => {
    if (http.cors.allow_private_network && context.req.method === 'OPTIONS') {
      context.res.headers.set('access-control-allow-private-network', 'true')
    }
    return headers(context, next)
  }
}
