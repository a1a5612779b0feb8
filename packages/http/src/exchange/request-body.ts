import type { Readable } from 'node:stream'
import { PicoError } from '@picomq/common'
import type { NodeRequest } from '../listener/types.js'
import { type ByteBudget, budgetFull } from './byte-budget.js'
import { gunzip, isGzipped } from './content-coding.js'

export interface BodyLimits {
  readonly bytesMax: number
  /** How long a body may go without a new byte. */
  readonly silenceMaxMs: number
  readonly budget: ByteBudget
}

const empty = Buffer.alloc(0)

/** Reads one request's body into memory, which counts against the budget until `release`. */
export class RequestBody {
  readonly #request: NodeRequest
  readonly #limits: BodyLimits
  #heldBytes = 0
  #bytes: Promise<Buffer> | undefined

  constructor(request: NodeRequest, limits: BodyLimits) {
    this.#request = request
    this.#limits = limits
  }

  read(bytesMax = this.#limits.bytesMax): Promise<Buffer> {
    const limit = Math.min(bytesMax, this.#limits.bytesMax)
    const coding = this.#request.headers['content-encoding']
    this.#bytes ??= coding === undefined ? this.#read(limit) : this.#readCoded(coding, limit)
    return this.#bytes
  }

  release(): void {
    this.#limits.budget.give(this.#heldBytes)
    this.#heldBytes = 0
  }

  async #readCoded(coding: string, bytesMax: number): Promise<Buffer> {
    const gzipped = isGzipped(coding)
    const sent = await this.#read(bytesMax)
    if (!gzipped || sent.length === 0) return sent
    let length = 0
    return gunzip(sent, (bytes) => {
      length += bytes
      if (length > bytesMax) throw this.#tooLarge(bytesMax)
      if (!this.#limits.budget.tryTake(bytes)) throw budgetFull()
      this.#heldBytes += bytes
    })
  }

  async #read(bytesMax: number): Promise<Buffer> {
    const request = this.#request
    const { budget } = this.#limits
    // Node has checked the header. Without one this is NaN, and the body is counted as it comes.
    const declared = Number(request.headers['content-length'])
    if (declared === 0) return empty
    if (declared > bytesMax) throw this.#tooLarge(bytesMax)
    if (declared > 0) {
      // Even with room this waits for one microtask, by when Node has parsed a body that came with
      // its headers. Taking that from the buffer spares the listeners and the timer.
      await (budget.tryTake(declared) || budget.take(declared))
      this.#heldBytes = declared
      if (request.readableLength === declared && !request.destroyed) return request.read() as Buffer
    }
    return this.#collect(declared, bytesMax)
  }

  #collect(declared: number, bytesMax: number): Promise<Buffer> {
    const { silenceMaxMs, budget } = this.#limits
    const request = this.#request
    const source: Readable = request
    return new Promise((resolve, reject) => {
      // Chunks that are copied as they come die young, which spares the garbage collector.
      const whole = declared > 0 ? Buffer.allocUnsafe(declared) : undefined
      const chunks: Buffer[] = []
      let length = 0
      const stop = (): void => {
        clearTimeout(silence)
        source.off('data', onData).off('end', onEnd).off('close', onCutOff)
      }
      const fail = (error: PicoError): void => {
        stop()
        reject(error)
      }
      const onData = (chunk: Buffer): void => {
        length += chunk.length
        if (length > bytesMax) fail(this.#tooLarge(bytesMax))
        else if (length > this.#heldBytes && !budget.tryTake(chunk.length)) fail(budgetFull())
        else {
          this.#heldBytes = Math.max(this.#heldBytes, length)
          if (whole) chunk.copy(whole, length - chunk.length)
          else chunks.push(chunk)
          silence.refresh()
        }
      }
      const onCutOff = (): void => {
        fail(new PicoError('bad_request', `the body was cut off after ${length} bytes`))
      }
      const onEnd = (): void => {
        stop()
        if ((whole && length !== declared) || wasReset(request)) onCutOff()
        else resolve(whole ?? Buffer.concat(chunks, length))
      }
      const silence = setTimeout(() => {
        const message = `the body stalled for ${silenceMaxMs} ms after ${length} bytes`
        fail(new PicoError('bad_request', message))
      }, silenceMaxMs)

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
