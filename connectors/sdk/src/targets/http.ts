import http from 'node:http'
import https from 'node:https'
import { FatalError, messageOf, RejectedError, TransientError } from '../errors.js'
import { parseJson } from '../json.js'

const responseBytesMax = 256 * 1024 * 1024
const quotedLengthMax = 500

export interface HttpOptions {
  /** What relative paths are appended to. Its user and password become basic authorization. */
  readonly url: string
  readonly headers?: Readonly<Record<string, string | undefined>>
  /** For a whole request, answer included. */
  readonly timeoutMs: number
  readonly connectTimeoutMs?: number
  readonly connectionsMax?: number
  readonly acceptInvalidCertificates?: boolean
  readonly signal?: AbortSignal
  /** The path may hold a secret, so messages name only the origin. */
  readonly secretPath?: boolean
}

export interface HttpRequest {
  readonly method: string
  /** Percent-encoded already. A `URL` replaces the client's own. */
  readonly path: string | URL
  /** With `expect: '100-continue'`, the body is sent only when the server asks for it. */
  readonly headers?: Readonly<Record<string, string | undefined>>
  readonly body?: string | Uint8Array
}

export interface HttpResponse {
  readonly status: number
  readonly headers: http.IncomingHttpHeaders
  readonly text: string
  /** The method and address, without credentials or query, for messages. */
  readonly request: string
  /** The body as exact JSON. Anything else is transient: a proxy may have answered. */
  json<Body>(): Body
}

/** Keeps connections open, follows no redirect, and turns network faults into `TransientError`. */
export class HttpClient {
  readonly #options: HttpOptions
  readonly #agents: { http: http.Agent; https: https.Agent }

  constructor(options: HttpOptions) {
    this.#options = options
    const pool = { keepAlive: true, maxSockets: options.connectionsMax }
    const rejectUnauthorized = !options.acceptInvalidCertificates
    this.#agents = {
      http: new http.Agent(pool),
      https: new https.Agent({ ...pool, rejectUnauthorized }),
    }
  }

  /** Resolves to any answer, whatever its status. */
  async send({ method, path, headers, body }: HttpRequest): Promise<HttpResponse> {
    const url = path instanceof URL ? path : new URL(this.#options.url.replace(/\/+$/, '') + path)
    const request = `${method} ${url.origin}${this.#options.secretPath ? '' : url.pathname}`
    const length = body === undefined ? undefined : String(Buffer.byteLength(body))
    const given = Object.entries({ ...this.#options.headers, ...headers, 'content-length': length })
    const outgoing = this.#open(
      url,
      method,
      given.filter(([, value]) => value !== undefined),
    )
    const giveUp = (why: string) => () => outgoing.destroy(new Error(why))
    const { timeoutMs, connectTimeoutMs } = this.#options
    const timers = [setTimeout(giveUp(`no answer within ${timeoutMs} ms`), timeoutMs)]
    outgoing.once('socket', (socket) => {
      if (!socket.connecting || connectTimeoutMs === undefined) return
      const timer = setTimeout(giveUp(`no connection in ${connectTimeoutMs} ms`), connectTimeoutMs)
      socket.once('connect', () => clearTimeout(timer))
      timers.push(timer)
    })
    try {
      return await exchange(outgoing, request, body)
    } catch (cause) {
      outgoing.destroy()
      throw new TransientError(`${request} failed: ${messageOf(cause)}`, { cause })
    } finally {
      timers.forEach(clearTimeout)
    }
  }

  /** Like `send`, but throws `httpFailure` unless the status is 2xx. */
  async request(request: HttpRequest): Promise<HttpResponse> {
    const response = await this.send(request)
    if (response.status < 200 || response.status > 299) throw httpFailure(response)
    return response
  }

  close(): void {
    this.#agents.http.destroy()
    this.#agents.https.destroy()
  }

  #open(url: URL, method: string, headers: [string, string | undefined][]): http.ClientRequest {
    const options = { method, headers: Object.fromEntries(headers), signal: this.#options.signal }
    try {
      return url.protocol === 'https:'
        ? https.request(url, { ...options, agent: this.#agents.https })
        : http.request(url, { ...options, agent: this.#agents.http })
    } catch (cause) {
      throw new FatalError(`cannot make a request to ${url.origin}: ${messageOf(cause)}`, { cause })
    }
  }
}

async function exchange(
  outgoing: http.ClientRequest,
  request: string,
  body: HttpRequest['body'],
): Promise<HttpResponse> {
  const incoming = await new Promise<http.IncomingMessage>((resolve, reject) => {
    outgoing.on('error', reject).once('response', resolve)
    if (outgoing.hasHeader('expect')) outgoing.once('continue', () => outgoing.end(body))
    else outgoing.end(body)
  })
  const parts: Buffer[] = []
  let bytes = 0
  for await (const part of incoming) {
    bytes += part.length
    if (bytes > responseBytesMax) throw new Error(`the answer is over ${responseBytesMax} bytes`)
    parts.push(part)
  }
  // The server answered without asking for the body, so the connection is in mid-request.
  if (!outgoing.writableEnded) outgoing.destroy()

  const text = Buffer.concat(parts).toString()
  function json<Body>(): Body {
    try {
      return parseJson(text) as Body
    } catch (cause) {
      throw new TransientError(`${request} did not answer with JSON: ${quote(text)}`, { cause })
    }
  }
  return { status: incoming.statusCode ?? 0, headers: incoming.headers, text, request, json }
}

function quote(text: string): string {
  return text.slice(0, quotedLengthMax).replace(/\s+/g, ' ').trim()
}

export function isTransientStatus(status: number): boolean {
  return status === 408 || status === 429 || status >= 500
}

/** 408, 429 and 5xx are transient; 400, 413 and 422 reject the content; the rest are fatal. */
export function httpFailure({ status, headers, text, request }: HttpResponse): Error {
  const message = `${request} answered ${status} ${quote(text)}`.trim()
  if (isTransientStatus(status)) {
    return new TransientError(message, { retryAfterMs: retryAfterMs(headers['retry-after']) })
  }
  return [400, 413, 422].includes(status) ? new RejectedError(message) : new FatalError(message)
}

function retryAfterMs(header = ''): number | undefined {
  const ms = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now()
  return Number.isNaN(ms) ? undefined : Math.max(0, ms)
}

/** The value of an `Authorization` header, or `undefined` without a user. */
export function basicAuthorization(user: string | undefined, password = ''): string | undefined {
  return user === undefined
    ? undefined
    : `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`
}
