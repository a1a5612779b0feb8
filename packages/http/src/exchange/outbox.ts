import type { OutgoingHttpHeaders } from 'node:http'
import type { Writable } from 'node:stream'
import type { Account, MemoryBudget } from '@picomq/common'
import type { NodeResponse } from '../listener/types.js'

export interface OutboxLimits {
  /** The size of one write. */
  readonly chunkBytes: number
  readonly memory: MemoryBudget
  /** How long a reader may take nothing. */
  readonly stallMaxMs: number
}

/** What it needs of an `Exchange`. */
interface Answerable {
  readonly method: string
  readonly response: NodeResponse
  begin(status: number, headers: OutgoingHttpHeaders): void
  send(status: number, headers: OutgoingHttpHeaders, body: Uint8Array): void
}

interface Stall {
  readonly sinceMs: number
  readonly cutOff: () => void
}

/** How long a reader may take nothing while memory is short, and while the node stops. */
const stallGraceMs = { short: 3000, stopping: 1000 }
const sweepIntervalMs = 250

export function isGone(response: NodeResponse): boolean {
  if (!('stream' in response)) return response.destroyed
  return response.stream.destroyed || response.stream.closed
}

/** Writes response bodies at their readers' pace, and bounds the memory that slow ones hold. */
export class Outbox {
  readonly #limits: OutboxLimits
  readonly #stopping: AbortSignal
  /** Oldest first. */
  readonly #stalls = new Set<Stall>()
  /** How many responses hold each body. One that many share is counted once. */
  readonly #holders = new Map<Uint8Array, number>()
  readonly #account: Account
  #sweeper: NodeJS.Timeout | undefined

  constructor(limits: OutboxLimits, stopping: AbortSignal) {
    this.#limits = limits
    this.#stopping = stopping
    this.#account = limits.memory.responses.open()
  }

  /** Sends a whole answer. */
  async send(
    exchange: Answerable,
    status: number,
    headers: OutgoingHttpHeaders,
    body: Uint8Array,
  ): Promise<void> {
    if (body.length <= this.#limits.chunkBytes || exchange.method === 'HEAD') {
      return exchange.send(status, headers, body)
    }
    headers['content-length'] = body.length
    exchange.begin(status, headers)
    await this.write(exchange.response, body)
    exchange.response.end()
  }

  /** Resolves when the reader is ready for more, or has gone. */
  async write(response: NodeResponse, body: Uint8Array): Promise<void> {
    const { chunkBytes } = this.#limits
    const sink: Writable = response
    let held = false
    for (let at = 0; at < body.length && !isGone(response); at += chunkBytes) {
      if (sink.write(body.length > chunkBytes ? body.subarray(at, at + chunkBytes) : body)) continue
      if (!held) this.#hold(body, 1)
      held = true
      await this.#drained(sink)
    }
    if (held) this.#hold(body, -1)
  }

  #hold(body: Uint8Array, change: 1 | -1): void {
    const before = this.#holders.get(body) ?? 0
    const after = before + change
    if (after === 0) this.#holders.delete(body)
    else this.#holders.set(body, after)
    if (before === 0) this.#account.take(body.length)
    else if (after === 0) this.#account.give(body.length)
  }

  #drained(sink: Writable): Promise<void> {
    return new Promise((resolve) => {
      const done = (): void => {
        this.#stalls.delete(stall)
        sink.off('drain', done).off('close', done)
        resolve()
      }
      const stall: Stall = {
        sinceMs: performance.now(),
        cutOff() {
          sink.destroy(new Error('the reader stalled'))
          done()
        },
      }
      sink.on('drain', done).on('close', done)
      this.#stalls.add(stall)
      this.#sweeper ??= setInterval(() => this.#sweep(), sweepIntervalMs).unref()
    })
  }

  #sweep(): void {
    const { responses, decoding } = this.#limits.memory
    const short = responses.overwhelmed || decoding.contended
    const graceMs = short ? stallGraceMs.short : this.#limits.stallMaxMs
    const cutoffMs = performance.now() - (this.#stopping.aborted ? stallGraceMs.stopping : graceMs)
    for (const stall of this.#stalls) {
      if (stall.sinceMs > cutoffMs) return
      stall.cutOff()
    }
    clearInterval(this.#sweeper)
    this.#sweeper = undefined
  }
}
