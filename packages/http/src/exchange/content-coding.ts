import { createGunzip } from 'node:zlib'
import { messageOf, PicoError } from '@picomq/common'
import { shown } from './values.js'

/** It is answered with `415`. */
export class UnknownCoding extends PicoError {
  constructor(coding: string) {
    super('bad_request', `content-encoding must be gzip or identity, not ${shown(coding)}`)
  }
}

export function isGzipped(contentEncoding: string): boolean {
  const coding = contentEncoding.trim().toLowerCase()
  if (coding === 'gzip' || coding === 'x-gzip') return true
  if (coding === 'identity' || coding === '') return false
  throw new UnknownCoding(contentEncoding)
}

/** `hold` is told the size of each piece before it is kept, and may wait for room. */
export async function gunzip(
  packed: Buffer,
  hold: (bytes: number) => Promise<void> | undefined,
): Promise<Buffer> {
  const pieces: Buffer[] = []
  const stream = createGunzip({ chunkSize: 64 * 1024 }).end(packed)
  try {
    for await (const piece of stream) {
      await hold(piece.length)
      pieces.push(piece)
    }
    // zlib stops in silence at a zero byte after the end.
    if (stream.bytesWritten < packed.length) throw new Error('bytes follow its end')
  } catch (cause) {
    if (cause instanceof PicoError) throw cause
    throw new PicoError('bad_request', `the body is not gzip: ${messageOf(cause)}`, { cause })
  }
  return Buffer.concat(pieces)
}
