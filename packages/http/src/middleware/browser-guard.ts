import { isIP } from 'node:net'
import { PicoError } from '@picomq/common'
import { isLoopbackHost } from '../listener/loopback.js'
import type { NodeRequest, NodeResponse } from '../listener/types.js'

export interface BrowserRules {
  readonly authRequired: boolean
  /** Origins that may call the node, or `*`. With auth and none given, any may. */
  readonly corsOrigins?: readonly string[]
  /** Further host names that the node answers to, or `*`. With auth and none given, it takes any. */
  readonly allowedHosts?: readonly string[]
  /** The names that the node gives out, or was told to listen on. */
  readonly ownHosts?: readonly string[]
}

/**
 * Sets a response's CORS headers. Gives `true` if the request was a preflight, which it has then
 * answered. Throws `permission_denied` for a page that may not call the node.
 */
export type BrowserGuard = (request: NodeRequest, response: NodeResponse) => boolean

const usualRequestHeaders = 'authorization, content-type, if-none-match, last-event-id'

export function createBrowserGuard(rules: BrowserRules): BrowserGuard {
  const { authRequired, allowedHosts = [], ownHosts = [] } = rules
  const origins = new Set(rules.corsOrigins?.map(canonicalOrigin))
  const hosts = new Set([...allowedHosts, ...ownHosts].map(hostNameOf))
  const checksHost = (!authRequired || allowedHosts.length > 0) && !hosts.has('*')
  const anyOrigin = authRequired && origins.size === 0
  const orAuth = authRequired ? '' : ', or with --auth required'
  let lastGoodHost: string | undefined

  function allowsOrigin(origin: string, host: string | undefined): boolean {
    if (anyOrigin || origins.has('*') || origins.has(origin)) return true
    if (!URL.canParse(origin)) return false
    const url = new URL(origin)
    return isLoopbackHost(url.hostname) || url.host === host?.toLowerCase()
  }

  /** A page can point its own name at the node, and its requests then look same-origin. */
  function checkHost(host: string): void {
    const name = hostNameOf(host)
    const isAddress = isIP(name.replace(/^\[(.*)\]$/, '$1')) !== 0
    if (!isAddress && !isLoopbackHost(name) && !hosts.has(name)) {
      const advice = `start it with --allowed-host ${name}${orAuth}`
      throw new PicoError('permission_denied', `this node does not answer to "${host}": ${advice}`)
    }
    lastGoodHost = host
  }

  return (request, response) => {
    const { origin } = request.headers
    const host = hostOf(request)
    const allowed = origin === undefined || allowsOrigin(origin, host)
    if (origin !== undefined) {
      response.setHeader('vary', 'origin')
      if (allowed) {
        response.setHeader('access-control-allow-origin', anyOrigin ? '*' : origin)
        // The wildcard holds for requests without cookies, and no others are allowed.
        response.setHeader('access-control-expose-headers', '*')
      }
    }
    if (request.method === 'OPTIONS') {
      answerPreflight(request, response)
      return true
    }
    if (checksHost && host !== undefined && host !== lastGoodHost) checkHost(host)
    if (allowed) return false
    // Every page that is opened from a file, or sandboxed, has the origin "null".
    const [pages, value] = origin === 'null' ? ['with no origin', "'*'"] : [`at ${origin}`, origin]
    const advice = `use a page on localhost, or start it with --cors-origin ${value}${orAuth}`
    throw new PicoError('permission_denied', `pages ${pages} may not call this node: ${advice}`)
  }
}

export function hostOf({ headers }: NodeRequest): string | undefined {
  return headers.host ?? (headers[':authority'] as string | undefined)
}

function answerPreflight(request: NodeRequest, response: NodeResponse): void {
  const asked = request.headers['access-control-request-headers']
  response.statusCode = 204
  response.setHeader('access-control-allow-methods', 'GET, HEAD, POST, PUT, PATCH, DELETE')
  response.setHeader('access-control-allow-headers', asked || usualRequestHeaders)
  response.setHeader('access-control-max-age', '7200')
  response.end()
}

function hostNameOf(host: string): string {
  return host.trim().replace(/:\d*$/, '').toLowerCase()
}

/** `HTTPS://App.example:443/` gives `https://app.example`, as a browser sends it. */
function canonicalOrigin(text: string): string {
  const origin = URL.canParse(text) ? new URL(text).origin : 'null'
  return origin === 'null' ? text.trim() : origin
}
