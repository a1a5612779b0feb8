import assert from 'node:assert/strict'
import { finished } from 'node:stream/promises'
import { decodeReadBinary } from '@picomq/protocol'
import { type Dispatcher, Pool } from 'undici'
import { batchOf, mebibyte, type Payload, record } from './payloads.js'
import { inParallel } from './timing.js'

export interface Reply {
  readonly headers: Dispatcher.ResponseData['headers']
  readonly body: Buffer
}

export function topicNames(count: number, folder = 'bench'): string[] {
  return Array.from({ length: count }, (_, index) => `/${folder}/${index}`)
}

/** The Pico protocol with no batching and no retry, so that a figure is the server's alone. */
export class Topics {
  readonly #pool: Pool
  readonly #headers: Readonly<Record<string, string>>

  constructor(url: string, headers: Readonly<Record<string, string>> = {}) {
    this.#pool = new Pool(url, { connections: 256 })
    this.#headers = headers
  }

  /** Throws unless the answer is a success. */
  async call(method: Dispatcher.HttpMethod, path: string, payload?: Payload): Promise<Reply> {
    const headers = { ...this.#headers, 'content-type': payload?.contentType }
    const reply = await this.#pool.request({ method, path, headers, body: payload?.body })
    const body = Buffer.from(await reply.body.arrayBuffer())
    if (reply.statusCode >= 300) throw new Error(`${method} ${path}: ${reply.statusCode} ${body}`)
    return { headers: reply.headers, body }
  }

  create(names: readonly string[], first?: Payload): Promise<void> {
    return inParallel({ count: names.length, width: 128 }, (index) =>
      this.call('PUT', names[index] as string, first),
    )
  }

  appendToEach(names: readonly string[], payload: Payload): Promise<void> {
    return inParallel({ count: names.length, width: 256 }, (index) =>
      this.call('POST', names[index] as string, payload),
    )
  }

  /** Appends this many mebibytes, one to a request, going round the topics. */
  fill(names: readonly string[], mebibytes: number): Promise<void> {
    const batch = batchOf(mebibyte / record.length)
    return inParallel({ count: mebibytes, width: 32 }, (index) =>
      this.call('POST', names[index % names.length] as string, batch),
    )
  }

  async recordCount(names: readonly string[]): Promise<number> {
    let count = 0
    await inParallel({ count: names.length, width: 32 }, async (index) => {
      const { headers } = await this.call('HEAD', names[index] as string)
      count += Number(headers['pico-next-seq'])
    })
    return count
  }

  /**
   * Reads a topic from start to end, checks every record, and resolves to their count. The reader
   * shares the node's cores, so it reuses one buffer. It asks for a page as soon as it knows where.
   */
  async readAll(name: string, pageBytes = 8 * mebibyte): Promise<number> {
    const ask = (seq: unknown): Promise<Dispatcher.ResponseData> => {
      const path = `${name}?format=binary&bytes=${pageBytes}&seq=${seq}`
      return this.#pool.request({ method: 'GET', path, headers: this.#headers })
    }
    const page = Buffer.allocUnsafeSlow(2 * pageBytes)
    let count = 0
    for (let next: ReturnType<typeof ask> | undefined = ask(0); next; ) {
      const { statusCode, headers, body }: Dispatcher.ResponseData = await next
      if (statusCode !== 200) throw new Error(`GET ${name}: ${statusCode} ${await body.text()}`)
      next = headers['pico-up-to-date'] ? undefined : ask(headers['pico-next-seq'])
      let length = 0
      body.on('data', (chunk: Buffer) => {
        length += chunk.copy(page, length)
      })
      await finished(body)
      for (const stored of decodeReadBinary(page.subarray(0, length))) {
        assert.ok(stored.offset === count++ && stored.body && record.equals(stored.body))
      }
    }
    return count
  }

  stop(): Promise<void> {
    return this.#pool.destroy()
  }
}
