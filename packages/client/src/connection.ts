import { encodeUtf8, parseJson, pathOf, topicTagOf } from '@picomq/protocol'
import { Admin } from './admin.js'
import type { Dialect } from './dialects/dialect.js'
import { dsDialect } from './dialects/durable-streams.js'
import { picoDialect } from './dialects/pico.js'
import { asClientError, ClientError } from './errors.js'
import { groupsPath } from './groups/calls.js'
import { Group } from './groups/group.js'
import type { GroupListOptions, GroupPage } from './groups/types.js'
import { type Call, type Reply, Requester } from './http/requester.js'
import type { Transport } from './http/transport.js'
import { bytesOf, topicNameOf } from './inputs.js'
import type {
  Bytes,
  CallOptions,
  ConfigChanges,
  ConnectOptions,
  ListOptions,
  Protocol,
  RequestOptions,
  SchemaOptions,
} from './options.js'
import type { SchemaDocument, TopicConfig, TopicPage } from './results.js'
import { Stream } from './stream.js'
import { Topic } from './topic.js'

interface WireListing {
  items: {
    name: string
    id: string
    content_type: string
    partitions: number
    closed: boolean
    start_seq: number | null
    next_seq: number | null
  }[]
  next: string | null
}

/** A cluster, as one caller reaches it. Lists, settings and schemas use the Pico routes always. */
export class Connection {
  readonly protocol: Protocol
  /** For a connection to the admin listener. */
  readonly admin = new Admin(this)
  readonly #http: Requester
  readonly #dialect: Dialect

  constructor(
    protocol: Protocol,
    endpoint: string | readonly string[],
    options: ConnectOptions,
    transport: Transport,
  ) {
    if (protocol !== 'pico' && protocol !== 'ds') {
      throw new ClientError('unsupported', `the protocol is "pico" or "ds", not "${protocol}"`)
    }
    this.protocol = protocol
    this.#dialect = protocol === 'ds' ? dsDialect : picoDialect
    this.#http = new Requester(endpoint, options, transport)
  }

  stream(name: string): Stream {
    return new Stream(new Topic(topicNameOf(name), this.#http, this.#dialect))
  }

  /** The position of the first record that is still kept. */
  beginning(): string {
    return 'beginning'
  }

  /** The position after the last record, as of when a read starts. */
  now(): string {
    return 'now'
  }

  /** One page of topics, by name. */
  async list({ prefix, limit, startAfter, signal }: ListOptions = {}): Promise<TopicPage> {
    const query = { prefix, limit, start_after: startAfter }
    const page = await this.request<WireListing | undefined>('GET', '/_pico/', { query, signal })
    if (!Array.isArray(page?.items)) {
      throw new ClientError('server', 'the answer is not a list; is the endpoint a PicoMQ node?')
    }
    const items = page.items.map((item) => ({
      name: item.name,
      id: item.id,
      contentType: item.content_type,
      partitions: item.partitions,
      closed: item.closed,
      start:
        item.start_seq === null
          ? null
          : this.#dialect.positionOf(item.start_seq, topicTagOf(item.id)),
      next:
        item.next_seq === null
          ? null
          : this.#dialect.positionOf(item.next_seq, topicTagOf(item.id)),
    }))
    return { items, next: page.next }
  }

  async config(name: string, { signal }: CallOptions = {}): Promise<TopicConfig> {
    return this.request('GET', configPathOf(name), { signal })
  }

  async updateConfig(
    name: string,
    changes: ConfigChanges,
    { signal }: CallOptions = {},
  ): Promise<TopicConfig> {
    return this.request('PATCH', configPathOf(name), { json: changes, idempotent: true, signal })
  }

  group(name: string): Group {
    return new Group(this, name)
  }

  /** One page of the cluster's consumer groups. */
  async listGroups({ limit, startAfter, signal }: GroupListOptions = {}): Promise<GroupPage> {
    type Wire = { groups: GroupPage['items']; next: string | null }
    const query = { limit, start_after: startAfter }
    const { groups, next } = await this.request<Wire>('GET', groupsPath, { query, signal })
    return { items: groups, next }
  }

  async putSchema(name: string, schema: Bytes, options: SchemaOptions = {}): Promise<void> {
    const headers = { 'content-type': options.contentType }
    await this.#schema('PUT', name, { headers, body: bytesOf(schema), signal: options.signal })
  }

  async getSchema(name: string, { signal }: CallOptions = {}): Promise<SchemaDocument> {
    const { body, header } = await this.#schema('GET', name, { signal })
    return { body, contentType: header('content-type') ?? 'application/octet-stream' }
  }

  async deleteSchema(name: string, { signal }: CallOptions = {}): Promise<void> {
    await this.#schema('DELETE', name, { signal })
  }

  /**
   * Calls any JSON route of the endpoint, with this connection's token, redirects and retries.
   * `path` is already percent-encoded. An answer with no body gives `undefined`.
   */
  async request<T>(method: string, path: string, options: RequestOptions = {}): Promise<T> {
    const { json, idempotent = method === 'GET' || method === 'PUT', ...rest } = options
    const payload = json !== undefined && {
      headers: { 'content-type': 'application/json' },
      body: encodeUtf8(JSON.stringify(json)),
    }
    const call = { ...rest, ...payload, method, path, subject: path, idempotent }
    const { body } = await this.#http.send(call)
    try {
      return (body.length > 0 ? parseJson(body) : undefined) as T
    } catch (error) {
      throw asClientError(error, 'server', `cannot read the answer to ${method} ${path}: `)
    }
  }

  /** Aborts every call and closes the sockets. Flush producers first. */
  close(): void {
    this.#http.close()
  }

  #schema(method: string, name: string, rest: Partial<Call>): Promise<Reply> {
    // URLs resolve such segments, and the request would then reach something else.
    if (/(^|\/)\.{0,2}(\/|$)|\p{Cs}/u.test(name)) {
      const message = `${JSON.stringify(name)} cannot name a schema: it has an empty, "." or ".." segment`
      throw new ClientError('bad_request', message)
    }
    const path = `/_pico/_schemas/${pathOf(name)}`
    const idempotent = method !== 'DELETE'
    return this.#http.send({ method, path, subject: `schema ${name}`, idempotent, ...rest })
  }
}

function configPathOf(name: string): string {
  return `/_pico/_streams${pathOf(topicNameOf(name))}`
}
