import type { Readable } from 'node:stream'
import {
  type Account,
  PicoError,
  paceCheckIntervalMs,
  SenderPace,
  type Share,
} from '@picomq/common'
import type { NodeRequest } from '../listener/types.js'
import { gunzip, isGzipped } from './content-coding.js'

export interface BodyLimits {
  readonly bytesMax: number
  readonly share: Share
  /** Tests shorten the second that a sender's pace is counted in. */
  readonly checkIntervalMs?: number
}

/** The connection must not be used again, since the rest of the body may never come. */
export class SlowBody extends PicoError {
  constructor(fault: string, length: number) {
    super('bad_request', `the body ${fault}, and was cut off after ${length} bytes`)
  }
}

const empty = Buffer.alloc(0)
/** What a piece of a body costs beside its bytes. */
const pieceOverheadBytes = 256
/** A body gets a buffer of its declared size once this part of it has arrived, if there is room. */
const trustedPart = 1 / 4

/** Reads one request's body into memory. It is charged as it arrives, and until `release`. */
export class RequestBody {
  readonly #request: NodeRequest
  readonly #limits: BodyLimits
  #account: Account | undefined
  #bytes: Promise<Buffer> | undefined

  constructor(request: NodeRequest, limits: BodyLimits) {
    this.#request = request
    this.#limits = limits
  }

  read(bytesMax = this.#limits.bytesMax): Promise<Buffer> {
    if (this.#bytes) return this.#bytes
    const limit = Math.min(bytesMax, this.#limits.bytesMax)
    const coding = this.#request.headers['content-encoding']
    const account = this.#limits.share.open()
    this.#account = account
    this.#bytes =
      coding === undefined ? this.#read(account, limit) : this.#readCoded(account, coding, limit)
    return this.#bytes
  }

  /** Charges for what has been made from the body. */
  charge(bytes: number): void {
    this.#account?.take(bytes)
  }

  release(): void {
    this.#account?.close()
  }

  async #readCoded(account: Account, coding: string, bytesMax: number): Promise<Buffer> {
    const gzipped = isGzipped(coding)
    const sent = await this.#read(account, bytesMax)
    if (!gzipped || sent.length === 0) return sent
    let length = 0
    return gunzip(sent, (bytes) => {
      length += bytes
      if (length > bytesMax) throw this.#tooLarge(bytesMax)
      account.take(bytes)
      account.expect(0)
      return account.goOn()
    })
  }

  async #read(account: Account, bytesMax: number): Promise<Buffer> {
    const request = this.#request
    // Node has checked the header. Without one this is NaN.
    const declared = Number(request.headers['content-length'])
    if (declared === 0) return empty
    if (declared > bytesMax) throw this.#tooLarge(bytesMax)
    account.expect(declared || 0)
    // One microtask later, Node has parsed a body that came with its headers. That is in memory
    // already, and taking it from the buffer spares the listeners and the timer.
    await undefined
    if (request.readableLength === declared && !request.destroyed) {
      account.take(declared)
      return request.read() as Buffer
    }
    await account.goOn()
    return this.#collect(account, declared || 0, bytesMax)
  }

  #collect(account: Account, declared: number, bytesMax: number): Promise<Buffer> {
    const request = this.#request
    const source: Readable = request
    return new Promise((resolve, reject) => {
      const pace = new SenderPace()
      // Pieces that are copied into it as they come die young, which spares the garbage collector.
      let whole: Buffer | undefined
      const pieces: Buffer[] = []
      let length = 0
      const stop = (): void => {
        clearInterval(checks)
        source.off('data', onData).off('end', onEnd).off('close', onCutOff)
      }
      const fail = (error: unknown): void => {
        stop()
        // What is left of it is dropped as it comes, so that the sender gets to read the answer.
        source.resume()
        reject(error)
      }
      const onData = (piece: Buffer): void => {
        length += piece.length
        if (length > bytesMax) fail(this.#tooLarge(bytesMax))
        else keep(piece)
      }
      const keep = (piece: Buffer): void => {
        pace.add(piece.length)
        if (whole) piece.copy(whole, length - piece.length)
        else gather(piece)
      }
      const gather = (piece: Buffer): void => {
        pieces.push(piece)
        account.take(piece.length + pieceOverheadBytes)
        account.expect(declared)
        const trusted = declared > length && length >= declared * trustedPart
        if (trusted && account.overdrawn) account.take(declared - length)
        if (trusted && (account.overdrawn || account.tryTake(declared - length))) {
          whole = Buffer.allocUnsafe(declared)
          let at = 0
          for (const early of pieces.splice(0)) at += early.copy(whole, at)
        }
        const waiting = whole || length === declared ? undefined : account.goOn()
        if (!waiting) return
        source.pause()
        waiting.then(() => source.resume(), fail)
      }
      const onCutOff = (): void => {
        fail(new PicoError('bad_request', `the body was cut off after ${length} bytes`))
      }
      const onEnd = (): void => {
        stop()
        if ((declared > 0 && length !== declared) || wasReset(request)) onCutOff()
        else resolve(whole ?? Buffer.concat(pieces.splice(0), length))
      }
      const checks = setInterval(() => {
        const fault = source.isPaused() ? undefined : pace.check(account)
        if (fault) fail(new SlowBody(fault, length))
      }, this.#limits.checkIntervalMs ?? paceCheckIntervalMs)

      if (source.destroyed || wasReset(request)) onCutOff()
      else source.on('data', onData).on('end', onEnd).on('close', onCutOff)
    })
  }

  #tooLarge(bytesMax: number): PicoError {
    const flag = bytesMax === this.#limits.bytesMax ? ' (--max-request-size)' : ''
    return new PicoError('too_large', `the body is larger than ${bytesMax} bytes${flag}`)
  }
}

/** Node ends the body of an HTTP/2 request that was reset as if it were whole. */
function wasReset(request: NodeRequest): boolean {
  return 'stream' in request && (request.aborted || request.stream.closed)
}
