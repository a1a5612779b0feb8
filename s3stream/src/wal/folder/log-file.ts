import { crc32c } from '@node-rs/crc32'
import { checkedNumberLength, decodeCheckedNumber } from './checked-number.js'

// Slots of one incarnation, one after another. All integers are big-endian.
//
//   header    the synced length, as in checked-number.ts
//   frames    per slot: u32 length   u32 CRC-32C of "<incarnation>/<slot>" and the bytes   the bytes
//   padding   any number of zeros
//
// The header is rewritten after each fsync, so it never claims more than is durable. A bad frame
// within the synced length is damage. Beyond it, it is a write that a power cut tore, and the end.

export const logHeaderLength = checkedNumberLength
export const frameOverheadBytes = 8

/** Which slot a frame holds, or a file starts with. */
export interface SlotPlace {
  readonly incarnation: string
  readonly slot: number
}

/** Gives the position after the frame. */
export function writeFrame(
  target: Buffer,
  position: number,
  place: SlotPlace,
  bytes: Buffer,
): number {
  target.writeUInt32BE(bytes.length, position)
  target.writeUInt32BE(crcOf(place, bytes), position + 4)
  const start = position + frameOverheadBytes
  // Into shared memory, `set` and `copy` can go a byte at a time, which is eight times slower.
  target.fill(bytes, start, start + bytes.length)
  return start + bytes.length
}

/** The whole slots in a file, up to any damage. */
export function decodeLogFile(
  file: Buffer,
  first: SlotPlace,
): { slots: Buffer[]; damage?: string } {
  const slots: Buffer[] = []
  let position = logHeaderLength
  while (position + frameOverheadBytes < file.length) {
    const start = position + frameOverheadBytes
    const end = start + file.readUInt32BE(position)
    const bytes = file.subarray(start, end)
    const crc = crcOf({ ...first, slot: first.slot + slots.length }, bytes)
    if (end === start || end > file.length || crc !== file.readUInt32BE(position + 4)) break
    slots.push(bytes)
    position = end
  }
  const syncedLength = decodeCheckedNumber(file)
  if (syncedLength === undefined) return { slots, damage: 'its header fails its checksum' }
  if (position >= syncedLength) return { slots }
  return { slots, damage: `slot ${first.slot + slots.length} is cut short or fails its checksum` }
}

/** After a crash, the end of a file can show the blocks of a deleted one. Its frames fail this. */
function crcOf({ incarnation, slot }: SlotPlace, bytes: Buffer): number {
  return crc32c(bytes, crc32c(`${incarnation}/${slot}`))
}
