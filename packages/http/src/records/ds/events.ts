import { hasCode } from '@picomq/common'
import {
  concatBytes,
  encodeBase64,
  formatDsOffset,
  mediaTypeOf,
  topicTagOf,
} from '@picomq/protocol'
import type { PartitionReader } from '@picomq/server'
import { joinBodies } from '../pico/formats.js'
import type { Format } from '../read/reads.js'
import type { Slice, Slicer } from '../read/slice.js'
import { dataLines, lookBackBytes, needsLookBack, textAfter } from './event-text.js'
import { isJson, joinMessages } from './messages.js'

/** Empty records can lie between the bytes of a character. This many are looked past. */
const lookBackRecordsMax = 16
const nothing: Uint8Array = new Uint8Array(0)

export function isBinary(contentType: string): boolean {
  return !isJson(contentType) && !mediaTypeOf(contentType).startsWith('text/')
}

/** The `id` lines are an extension, which lets a browser's own `EventSource` resume. */
export function eventsFormat(slicer: Slicer, reader: PartitionReader, cursor: string): Format {
  const tag = topicTagOf(reader.topic.id)
  return {
    name: `ds-events/${cursor}`,
    async encode(slice) {
      const { nextOffset, upToDate, closed } = slice.span
      const id = formatDsOffset(nextOffset, tag)
      const payload = slice.records.length > 0 ? await payloadOf(slicer, reader, slice) : ''
      const data = payload === '' ? '' : `event: data\n${dataLines(payload)}id: ${id}\n\n`
      const control = JSON.stringify({
        streamNextOffset: id,
        streamCursor: closed ? undefined : cursor,
        upToDate: upToDate || undefined,
        streamClosed: closed || undefined,
      })
      return Buffer.from(`${data}event: control\ndata:${control}\nid: ${id}\n\n`)
    },
  }
}

async function payloadOf(slicer: Slicer, reader: PartitionReader, slice: Slice): Promise<string> {
  const { contentType } = reader.topic
  if (isJson(contentType)) return textAfter(nothing, joinMessages(slice))
  const bytes = joinBodies(slice)
  if (isBinary(contentType)) return encodeBase64(bytes)
  const before = needsLookBack(bytes)
    ? await bytesBefore(slicer, reader, slice.span.offset)
    : nothing
  return textAfter(before, bytes)
}

async function bytesBefore(
  slicer: Slicer,
  reader: PartitionReader,
  end: number,
): Promise<Uint8Array> {
  const floor = Math.max(0, end - lookBackRecordsMax)
  let bytes = nothing
  try {
    for (let offset = end - 1; offset >= floor && bytes.length < lookBackBytes; offset--) {
      const earlier = await slicer.read(reader, { offset, maxBytes: 1, maxRecords: 1 })
      bytes = concatBytes([joinBodies(earlier).subarray(-lookBackBytes), bytes])
    }
  } catch (error) {
    if (!hasCode(error, 'trimmed')) throw error
  }
  return bytes
}
