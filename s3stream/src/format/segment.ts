import { crc32c } from '@node-rs/crc32'
import type { Block } from '../catalog.js'
import { EngineError } from '../errors.js'
import { type Draft, type Entry, readEntries, writeEntry } from './entry.js'
import { readUint64, writeUint64 } from './integers.js'

// The one format of WAL slots, seals and data objects. All integers are big-endian.
//
//   header    "PICO"   u16 version   u16 kind
//   entries   see entry.ts
//   index     per block: u64 stream id, start offset, end offset, position, server time and
//             greatest record time; u32 length. A slot is only ever read whole, and has here
//             instead, since version 2, a u64: how many slots were acknowledged when it was made
//   footer    u64 position of the index   u32 CRC-32C of the header, the index and that position

const versions = { slot: 2, seal: 1, data: 1 }
const segmentVersion = 2
export const headerLength = 8

const magic = 'PICO'
const kinds = ['slot', 'seal', 'data'] as const
const indexRowLength = 52
const footerLength = 12
const slotTrailerLength = 8 + footerLength

export type SegmentKind = (typeof kinds)[number]

export interface IndexRow extends Block {
  readonly streamId: number
  readonly startOffset: number
  readonly position: number
}

export interface Segment {
  readonly kind: SegmentKind
  readonly entries: Entry[]
  readonly index: IndexRow[]
  /** In a slot: all slots below this had been acknowledged when it was made. Otherwise 0. */
  readonly acknowledgedSlots: number
}

export function encodeHeader(kind: SegmentKind): Buffer {
  const header = Buffer.alloc(headerLength, magic)
  header.writeUInt16BE(versions[kind], 4)
  header.writeUInt16BE(kinds.indexOf(kind) + 1, 6)
  return header
}

/** The index and the footer, for entries that end at `indexPosition`. */
export function encodeTrailer(
  header: Buffer,
  indexPosition: number,
  index: readonly IndexRow[],
): Buffer {
  const trailer = Buffer.allocUnsafe(index.length * indexRowLength + footerLength)
  let position = 0
  for (const row of index) {
    writeUint64(trailer, position, row.streamId)
    writeUint64(trailer, position + 8, row.startOffset)
    writeUint64(trailer, position + 16, row.endOffset)
    writeUint64(trailer, position + 24, row.position)
    writeUint64(trailer, position + 32, row.timeMs)
    writeUint64(trailer, position + 40, row.recordTimeMs)
    trailer.writeUInt32BE(row.length, position + 48)
    position += indexRowLength
  }
  writeFooter(trailer, header, indexPosition)
  return trailer
}

function writeFooter(trailer: Buffer, header: Buffer, indexPosition: number): void {
  writeUint64(trailer, trailer.length - footerLength, indexPosition)
  trailer.writeUInt32BE(crc32c(trailer.subarray(0, -4), crc32c(header)), trailer.length - 4)
}

const slotHeader = encodeHeader('slot')

/** `entriesLength` is the sum of `entryLength` over the drafts. */
export function encodeSlot(
  drafts: readonly Draft[],
  { entriesLength, acknowledgedSlots }: { entriesLength: number; acknowledgedSlots: number },
): { bytes: Buffer; entries: Entry[] } {
  // Never from Node's shared pool, which a small slot in the tail cache would pin.
  const bytes = Buffer.allocUnsafeSlow(headerLength + entriesLength + slotTrailerLength)
  bytes.set(slotHeader)
  let position = headerLength
  const entries = drafts.map((draft) => {
    const entry = writeEntry(bytes, position, draft)
    position += entry.length
    return entry
  })
  writeUint64(bytes, position, acknowledgedSlots)
  writeFooter(bytes.subarray(position), slotHeader, position)
  return { bytes, entries }
}

export function encodeSeal(): Buffer {
  const header = encodeHeader('seal')
  return Buffer.concat([header, encodeTrailer(header, headerLength, [])])
}

/** Checks and decodes a whole segment. `source` names it in an error. */
export function decodeSegment(bytes: Buffer, source: string): Segment {
  const damaged = (how: string): EngineError =>
    new EngineError('damaged', `${source} is damaged: ${how}`)
  if (bytes.length < headerLength + footerLength || bytes.toString('latin1', 0, 4) !== magic) {
    throw damaged('it is not a segment')
  }
  const version = bytes.readUInt16BE(4)
  if (version > segmentVersion) {
    throw new EngineError(
      'too_new',
      `${source} has segment format ${version}, and this PicoMQ reads up to ${segmentVersion}: upgrade it`,
    )
  }

  const footerPosition = bytes.length - footerLength
  const indexPosition = readUint64(bytes, footerPosition)
  const kind = kinds[bytes.readUInt16BE(6) - 1]
  const crc = crc32c(bytes.subarray(indexPosition, -4), crc32c(bytes.subarray(0, headerLength)))
  if (!kind || indexPosition > footerPosition || crc !== bytes.readUInt32BE(footerPosition + 8)) {
    throw damaged('its footer fails its checksum')
  }
  const indexLength = footerPosition - indexPosition
  const slotIndexLength = version >= 2 ? slotTrailerLength - footerLength : 0
  const whole =
    kind === 'slot' ? indexLength === slotIndexLength : indexLength % indexRowLength === 0
  if (indexPosition < headerLength || !whole) throw damaged('its index has a wrong length')

  const index: IndexRow[] = []
  const indexEnd = kind === 'data' ? footerPosition : indexPosition
  for (let position = indexPosition; position < indexEnd; position += indexRowLength) {
    index.push({
      streamId: readUint64(bytes, position),
      startOffset: readUint64(bytes, position + 8),
      endOffset: readUint64(bytes, position + 16),
      position: readUint64(bytes, position + 24),
      timeMs: readUint64(bytes, position + 32),
      recordTimeMs: readUint64(bytes, position + 40),
      length: bytes.readUInt32BE(position + 48),
    })
  }
  const entries = readEntries(bytes.subarray(headerLength, indexPosition), source)
  const acknowledgedSlots = kind === 'slot' && version >= 2 ? readUint64(bytes, indexPosition) : 0
  return { kind, entries, index, acknowledgedSlots }
}
