import { Readable } from 'node:stream'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { runsOf } from '../parts.js'

/** The SDK hashes a buffer in one go, so anything larger is streamed. */
export const chunkBytesMax = 2 ** 20
/** Bounds the time that one chunk holds the event loop. */
const chunkPartsMax = 4096
const piecesMax = 16

export async function* chunksOf(parts: readonly Uint8Array[]): AsyncGenerator<Uint8Array> {
  for (const run of runsOf(parts, { parts: chunkPartsMax, bytes: chunkBytesMax })) {
    // Small parts are joined, since each piece costs a system call.
    yield* run.length <= piecesMax ? run : [Buffer.concat(run)]
    // A fast socket takes chunk after chunk without ever going back to the event loop.
    await nextTurn()
  }
}

export function uploadBody(parts: readonly Uint8Array[], size: number): Buffer | Readable {
  if (size <= chunkBytesMax) return Buffer.concat(parts, size)
  return Readable.from(chunksOf(parts), { objectMode: false })
}

/** Reads a body to its end. If that fails, the body is destroyed. */
export async function readBody(body: Readable, size: number | undefined): Promise<Buffer> {
  if (size === undefined) return Buffer.concat(await body.toArray())
  const bytes = Buffer.allocUnsafeSlow(size)
  let filled = 0
  for await (const chunk of body) filled += (chunk as Buffer).copy(bytes, filled)
  if (filled < size) throw new Error(`the reply ended after ${filled} of ${size} bytes`)
  return bytes
}
