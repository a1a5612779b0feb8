import { picoHeaders } from '@picomq/protocol'
import { ClientError } from '../errors.js'
import type { HeaderValues } from '../http/requester.js'
import { randomId } from '../inputs.js'
import type { FollowOptions } from '../options.js'
import type { AppendResult } from '../results.js'
import type { Topic } from '../topic.js'
import type { Batch } from './batch.js'

const rivalsMax = 16

export interface ClaimOptions extends FollowOptions {
  readonly epoch?: number
  /** A topic that was created again must not get the middle of this producer's records. */
  readonly topicId: string
  readonly contentType: string
}

/**
 * A producer's hold on its id, in one epoch of one topic.
 *
 * Sequence 0 takes the hold and carries no records, so it can be repeated, or moved to a higher
 * epoch, whatever became of it. Records therefore never travel as a first request, which a stream
 * that had forgotten the producer would take for a new one.
 */
export class Claim {
  readonly #topic: Topic
  readonly #id: string
  readonly #options: ClaimOptions
  #epoch: number
  /** With no epoch given, the first claim outbids whoever holds the id. A later one never does. */
  #bidsLeft: number
  #nonce = randomId()
  #nextSeq = 0

  constructor(topic: Topic, id: string, options: ClaimOptions) {
    this.#topic = topic
    this.#id = id
    this.#options = options
    this.#epoch = options.epoch ?? 0
    this.#bidsLeft = options.epoch === undefined ? rivalsMax : 0
  }

  get held(): boolean {
    return this.#nextSeq > 0
  }

  /** One try, which may be repeated after any failure. */
  async take(): Promise<void> {
    const topic = this.#topic
    while (!this.held) {
      try {
        const headers = { ...this.#stamp(0), [picoHeaders.producerClaim]: true }
        await topic.http.sendOnce(topic.call('POST', this.#options, { headers }))
        this.#nextSeq = 1
        this.#bidsLeft = 0
      } catch (error) {
        const holder = error instanceof ClientError && error.kind === 'stale_epoch'
        if (!holder || error.producerEpoch === undefined || this.#bidsLeft-- <= 0) throw error
        this.#epoch = error.producerEpoch + 1
      }
    }
  }

  /** Starts over. With a new nonce, no request that is still on its way can pass for a new one. */
  drop(): void {
    this.#nonce = randomId()
    this.#nextSeq = 0
  }

  /** One attempt. Batches must make their first in order. */
  async send(batch: Batch): Promise<AppendResult> {
    const topic = this.#topic
    batch.seq ??= this.#nextSeq++
    batch.payload ??= topic.dialect.encode(batch.records, this.#options.contentType)
    batch.records = []
    const call = topic.appendCall(batch.payload, this.#options, this.#stamp(batch.seq))
    return topic.dialect.appended(await topic.http.sendOnce(call), batch.payload.count)
  }

  #stamp(seq: number): HeaderValues {
    const stamp = this.#topic.stampHeaders({ id: this.#id, epoch: this.#epoch, seq })
    return { ...stamp, [picoHeaders.producerNonce]: this.#nonce }
  }
}
