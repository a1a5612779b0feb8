import { concatBytes } from '@picomq/protocol'
import type { Slice } from './slice.js'

export type Pieces = Iterable<string | Uint8Array>

/** A way to write records as bytes. */
export interface Format {
  /** Formats with one name give the same bytes, so that live readers can share them. */
  readonly name: string
  /**
   * Each piece is made when it is asked for, from about `pieceBytes` of the records. That is a
   * multiple of 3, or else infinite for an answer that is built whole.
   */
  pieces(slice: Slice, pieceBytes: number): Pieces | Promise<Pieces>
  /** Of all the pieces, where that is known without making them. */
  length?(slice: Slice): number
}

/** The same bytes, in pieces of exactly `length` but for the last. Large parts are not copied. */
export function* recut(parts: Iterable<Uint8Array>, length: number): Generator<Uint8Array> {
  let gathered: Uint8Array[] = []
  let room = length
  for (let part of parts) {
    for (; part.length >= room; room = length) {
      yield concatBytes([...gathered, part.subarray(0, room)])
      gathered = []
      part = part.subarray(room)
    }
    if (part.length > 0) gathered.push(part)
    room -= part.length
  }
  if (gathered.length > 0) yield concatBytes(gathered)
}

export function joinPieces(pieces: Pieces): Uint8Array {
  const all = [...pieces]
  if (all.every((piece) => typeof piece === 'string')) return Buffer.from(all.join(''))
  const joined = concatBytes(all.map(bytesOf))
  // A slow reader must not keep a whole WAL slot or block in memory for a small part of it.
  return joined.buffer.byteLength > joined.length + Buffer.poolSize ? Buffer.from(joined) : joined
}

export function bytesOf(piece: string | Uint8Array): Uint8Array {
  return typeof piece === 'string' ? Buffer.from(piece) : piece
}
