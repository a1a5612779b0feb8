import { FatalError, isTransientStatus, messageOf, TransientError } from '@picomq/connector-sdk'

/** Buckets, a container or the local disk. Objects go by their URI. */
export interface Store {
  get(uri: string): Promise<Buffer | undefined>
  /** Writes the whole object or nothing. With `ifAbsent` it is false if the URI is taken. */
  put(uri: string, body: Buffer, options?: { ifAbsent: boolean }): Promise<boolean>
  close?(): void
}

const requestTimeoutMs = 120_000

/** A store whose objects are read by `GET` and written by `PUT`. */
export function httpStore(
  urlOf: (path: string) => URL,
  headersOf: (url: URL, body?: Buffer, ifAbsent?: boolean) => Promise<Record<string, string>>,
): Store {
  /** The answer's body, or `undefined` if the object is absent or its name is taken. */
  async function send(uri: string, body?: Buffer, ifAbsent?: boolean): Promise<Buffer | undefined> {
    const url = urlOf(uri.split('/').slice(2).filter(Boolean).map(encodeURIComponent).join('/'))
    const response = await fetch(url, {
      method: body ? 'PUT' : 'GET',
      headers: await headersOf(url, body, ifAbsent),
      body: body as RequestInit['body'],
      redirect: 'manual',
      signal: AbortSignal.timeout(requestTimeoutMs),
    }).catch((cause) => {
      throw new TransientError(`${uri} failed: ${messageOf(cause.cause ?? cause)}`, { cause })
    })
    const answer = Buffer.from(await response.arrayBuffer())
    if (response.ok) return answer
    if ((body ? [409, 412] : [404]).includes(response.status)) return undefined
    const message = `${uri} answered ${response.status} ${answer.subarray(0, 500)}`
    throw new (isTransientStatus(response.status) ? TransientError : FatalError)(message)
  }
  return {
    get: (uri) => send(uri),
    put: async (uri, body, options) => (await send(uri, body, options?.ifAbsent)) !== undefined,
  }
}
