import { asClientError, ClientError } from '../errors.js'
import type { ConnectOptions } from '../options.js'

/** A connection's token. One that comes from a function is kept until a node refuses it. */
export class Credentials {
  readonly #source: ConnectOptions['token']
  #asked: Promise<string> | undefined

  constructor(source: ConnectOptions['token']) {
    this.#source = source
  }

  token(): string | undefined | Promise<string> {
    const source = this.#source
    if (typeof source !== 'function') return source
    this.#asked ??= (async () => {
      const token = await source()
      if (typeof token === 'string') return token
      throw new ClientError('unauthenticated', `the token function gave ${typeof token}, not text`)
    })().catch((error) => {
      this.#asked = undefined
      throw asClientError(error, 'unauthenticated', 'the token function failed: ')
    })
    return this.#asked
  }

  /** Requests that are refused together ask only once. */
  renew(refused: ReturnType<Credentials['token']>): void {
    if (this.#asked === refused) this.#asked = undefined
  }
}
