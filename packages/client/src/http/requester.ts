import { asClientError, ClientError, isTransient, withOutcome } from '../errors.js'
import type { ConnectOptions, RequestOptions, RetryOptions } from '../options.js'
import { abortable, abortError, checkAbort } from '../signals.js'
import { Attempt } from './attempt.js'
import { Backoff } from './backoff.js'
import { Credentials } from './credentials.js'
import { type Address, Nodes, redirectedTo } from './nodes.js'
import { refusalOf } from './refusal.js'
import type { Incoming, ReplyHead, Transport } from './transport.js'

const hopsMax = 5
/** Added to the timeout of a live read, which a node rightly holds for a while. */
const liveHoldMs = 30_000

export type HeaderValues = Record<string, string | number | boolean | undefined>

export interface Call {
  readonly method: string
  /** Already percent-encoded. */
  readonly path: string
  readonly query?: RequestOptions['query']
  readonly headers?: HeaderValues
  readonly body?: Uint8Array
  /** What is asked for, in messages. */
  readonly subject: string
  /** Calls with the same route have the same owner. */
  readonly route?: string
  /** It may be sent again when its outcome is unknown. */
  readonly idempotent?: boolean
  /** The node may hold it, and it is retried for as long as it takes. */
  readonly live?: boolean
  readonly timeoutMs?: number
  readonly signal?: AbortSignal
}

export interface Reply extends ReplyHead {
  readonly body: Uint8Array
}

export interface StreamedReply extends ReplyHead {
  readonly chunks: AsyncIterable<Uint8Array>
}

type Take<T> = (attempt: Attempt, incoming: Incoming) => T | Promise<T>

/** Gets a call to the node that can serve it. Any answer but a success becomes a `ClientError`. */
export class Requester {
  readonly #nodes: Nodes
  readonly #transport: Transport
  readonly #retry: RetryOptions | undefined
  readonly #timeoutMs: number
  readonly #credentials: Credentials
  readonly #closing = new AbortController()
  #hasContact = false

  constructor(endpoint: string | readonly string[], options: ConnectOptions, transport: Transport) {
    this.#nodes = new Nodes(endpoint)
    this.#transport = transport
    this.#retry = options.retry === false ? undefined : (options.retry ?? {})
    this.#timeoutMs = options.timeoutMs ?? 30_000
    this.#credentials = new Credentials(options.token)
  }

  async send(call: Call): Promise<Reply> {
    let backoff: Backoff | undefined
    let outcomeUnknown = false
    for (;;) {
      try {
        return await this.sendOnce(call)
      } catch (thrown) {
        const error = asClientError(thrown, 'transport')
        outcomeUnknown ||= error.outcomeUnknown
        backoff ??= this.backoff(call.live ? Number.POSITIVE_INFINITY : undefined)
        const mayRetry = isTransient(error) && (call.idempotent || !outcomeUnknown)
        if (!mayRetry || !(await backoff.wait(error, call.signal))) {
          throw withOutcome(error, outcomeUnknown)
        }
      }
    }
  }

  /** Follows redirects, and does not retry. */
  sendOnce(call: Call): Promise<Reply> {
    return this.#reach(call, async (attempt, incoming) => ({
      status: incoming.status,
      header: incoming.header,
      body: await attempt.body(incoming),
    }))
  }

  /** As `sendOnce`, for a body that is read as it comes. The caller must iterate over it. */
  openOnce(call: Call): Promise<StreamedReply> {
    return this.#reach(call, (attempt, incoming) => ({
      status: incoming.status,
      header: incoming.header,
      chunks: attempt.chunks(incoming),
    }))
  }

  backoff(budgetMs?: number): Backoff {
    return new Backoff(this.#retry, {
      budgetMs: budgetMs ?? this.#retry?.budgetMs ?? 15_000,
      freeRetries: this.#nodes.count - 1,
      hasContact: () => this.#hasContact,
    })
  }

  close(): void {
    this.#closing.abort()
    this.#transport.close()
  }

  #reach<T>(call: Call, take: Take<T>): Promise<T> {
    const token = this.#credentials.token()
    if (typeof token !== 'object') return this.#reachWith(token, call, take)
    return abortable(token, call.signal).then((text) =>
      this.#reachWith(text, call, take).catch(async (error: ClientError) => {
        if (error.status !== 401) throw error
        this.#credentials.renew(token)
        return this.#reachWith(await this.#credentials.token(), call, take)
      }),
    )
  }

  async #reachWith<T>(token: string | undefined, call: Call, take: Take<T>): Promise<T> {
    const { method, body, route, signal } = call
    const target = call.path + queryOf(call.query)
    // A node relays a request that has a token, unless it is told that the token will follow.
    const credentials = token && { authorization: `Bearer ${token.trim()}`, prefer: 'redirect' }
    const headers = headersOf({ ...credentials, ...call.headers })
    const silenceMs = (call.timeoutMs ?? this.#timeoutMs) + (call.live ? liveHoldMs : 0)
    const limits = { silenceMs, signals: [signal, this.#closing.signal] }
    let node = this.#nodes.pick(route)
    try {
      for (let hop = 0; hop <= hopsMax; hop++) {
        checkAbort(signal)
        if (this.#closing.signal.aborted) throw abortError(this.#closing.signal)
        const request = { method, origin: node.origin, target: node.prefix + target, headers, body }
        const attempt = new Attempt(this.#transport, request, limits)
        const incoming = await attempt.incoming()
        this.#hasContact = true
        if (incoming.status < 300) {
          if (route !== undefined) this.#nodes.served(route, node)
          return await take(attempt, incoming)
        }
        // The status has said what became of the request, even if the rest is lost.
        const explanation = await attempt.body(incoming).catch(() => new Uint8Array())
        const location = incoming.status === 307 ? incoming.header('location') : undefined
        if (!location) throw refusalOf(incoming, explanation, call.subject)
        node = redirectedTo(node, target, location)
      }
      // Nodes disagree for a moment while a stream moves.
      throw new ClientError('unavailable', `no node admits to owning ${call.subject}`, {
        status: 307,
      })
    } catch (thrown) {
      throw this.#blame(node, route, asClientError(thrown, 'transport'))
    }
  }

  #blame(node: Address, route: string | undefined, error: ClientError): ClientError {
    if (error.kind === 'transport') this.#nodes.unreachable(route, node)
    else if (isTransient(error)) this.#nodes.refused(route, node)
    return error
  }
}

function queryOf(query: Call['query'] = {}): string {
  let text = ''
  for (const [name, given] of Object.entries(query)) {
    if (given === undefined) continue
    for (const value of [given].flat()) text += `&${new URLSearchParams([[name, String(value)]])}`
  }
  return text && `?${text.slice(1)}`
}

function headersOf(values: HeaderValues): Record<string, string> {
  const headers: Record<string, string> = {}
  for (const [name, value] of Object.entries(values)) {
    if (value === undefined || value === false) continue
    headers[name] = String(value)
    if (/[^ -~]/.test(headers[name])) {
      throw new ClientError('bad_request', `the ${name} header can hold only printable ASCII`)
    }
  }
  return headers
}
