import { setImmediate as nextTurn } from 'node:timers/promises'
import { concatBytes, encodeReadBinary, encodeRecordJson, formatEventId } from '@picomq/protocol'
import type { Format } from '../read/reads.js'
import type { Slice } from '../read/slice.js'

/** How much JSON is written before other work gets a turn. */
const pieceLength = 1024 * 1024
const empty = new Uint8Array(0)

async function jsonArray({ records }: Slice, before = '', after = ''): Promise<Uint8Array> {
  const pieces: Uint8Array[] = []
  let text = `${before}[`
  let separator = ''
  for (const record of records) {
    text += separator + encodeRecordJson(record)
    separator = ','
    if (text.length < pieceLength) continue
    pieces.push(Buffer.from(text))
    text = ''
    await nextTurn()
  }
  pieces.push(Buffer.from(`${text}]${after}`))
  return concatBytes(pieces)
}

export function joinBodies({ records }: Slice): Uint8Array {
  return concatBytes(records.map((record) => record.body ?? empty))
}

export const formats = {
  json: { name: 'json', encode: (slice) => jsonArray(slice) },
  binary: { name: 'binary', encode: ({ records }) => encodeReadBinary(records) },
  raw: { name: 'raw', encode: joinBodies },
} satisfies Record<string, Format>

/** Both events carry the id, so a connection that breaks between them repeats nothing. */
export function eventsFormat(topicTag: string): Format {
  return {
    name: 'pico-events',
    encode(slice) {
      const { nextOffset, upToDate, closed } = slice.span
      const id = formatEventId(nextOffset, topicTag)
      const state = `{"next_seq":${nextOffset},"up_to_date":${upToDate},"closed":${closed}}`
      const control = `event: control\nid: ${id}\ndata: ${state}\n\n`
      if (slice.records.length === 0) return Buffer.from(control)
      return jsonArray(slice, `event: data\nid: ${id}\ndata: `, `\n\n${control}`)
    },
  }
}
