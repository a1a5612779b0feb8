import type { Socket } from 'node:net'
import type { Account, Share } from '@picomq/common'
import { sizeOf } from '../wire/writer.js'

/** TLS copies all that it is given, so a socket gets only this much at a time. */
const writeBytesMax = 512 * 1024

/** Bytes of a response that are charged elsewhere, until `release`. */
export interface SharedBytes {
  readonly bytes: number
  release(): void
}

/** The place of one request's response. A request that gets none is filled with no chunks. */
export interface Reply {
  chunks: readonly Buffer[] | undefined
  shared?: SharedBytes
  last?: boolean
}

interface Sending {
  /** What the socket has not been given, last first. */
  readonly unwritten: Buffer[]
  readonly sent: () => void
}

/** Sends responses in the order of their requests, and counts the bytes that a client holds up. */
export class Outbox {
  /** When the socket last went from empty to holding bytes, or last got rid of some. */
  waitingSince: number | undefined
  readonly #socket: Socket
  readonly #account: Account
  readonly #replies: Reply[] = []
  readonly #backlog: Sending[] = []
  #writes = 0
  #stopped = false

  constructor(socket: Socket, responses: Share) {
    this.#socket = socket
    this.#account = responses.open()
    socket.on('drain', () => {
      if (this.#writes > 0) this.waitingSince = performance.now()
      this.#write()
    })
    socket.on('close', () => {
      for (const { sent } of this.#backlog.splice(0)) sent()
      this.#account.close()
    })
  }

  /** Requests that have begun, and whose responses are not made yet, or wait for an earlier one. */
  get pending(): number {
    return this.#replies.length
  }

  /** Whether the socket has been given all the responses that are made. */
  get written(): boolean {
    return this.#backlog.length === 0
  }

  reserve(): Reply {
    const reply = { chunks: undefined }
    this.#replies.push(reply)
    return reply
  }

  /** For the request that began last. */
  share(shared: SharedBytes): void {
    Object.assign(this.#replies.at(-1) as Reply, { shared })
  }

  /** Sends nothing from this reply on, since a later response would be taken for the missing one. */
  stopAt(reply: Reply): void {
    reply.last = true
  }

  fill(reply: Reply, chunks: readonly Buffer[]): void {
    reply.chunks = chunks
    for (let head = this.#replies[0]; head?.chunks !== undefined; head = this.#replies[0]) {
      this.#replies.shift()
      if (head.last) this.#stopped = true
      if (this.#stopped || head.chunks.length === 0 || !this.#socket.writable)
        head.shared?.release()
      else this.#send(head.chunks, head.shared)
    }
  }

  #send(chunks: readonly Buffer[], shared: SharedBytes | undefined): void {
    const bytes = Math.max(0, sizeOf(chunks) - (shared?.bytes ?? 0))
    this.#account.take(bytes)
    if (this.#writes++ === 0) this.waitingSince = performance.now()
    const sent = (): void => {
      shared?.release()
      this.#account.give(bytes)
      this.waitingSince = --this.#writes === 0 ? undefined : performance.now()
    }
    this.#backlog.push({ unwritten: chunks.toReversed(), sent })
    if (!this.#socket.writableNeedDrain) this.#write()
  }

  /** If it leaves a backlog, it has filled the socket, which will say when it has drained. */
  #write(): void {
    const socket = this.#socket
    if (this.written) return
    // The answers to the produces of one WAL write leave in one system call.
    socket.cork()
    process.nextTick(() => socket.uncork())
    for (let room = writeBytesMax; room > 0 && !this.written; ) {
      const { unwritten, sent } = this.#backlog[0] as Sending
      let chunk = unwritten.pop() as Buffer
      if (chunk.length > room) {
        unwritten.push(chunk.subarray(room))
        chunk = chunk.subarray(0, room)
      }
      room -= chunk.length
      if (unwritten.length === 0) this.#backlog.shift()
      socket.write(chunk, unwritten.length === 0 ? sent : undefined)
    }
  }
}
