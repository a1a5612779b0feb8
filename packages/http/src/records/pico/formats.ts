import {
  encodeReadBinary,
  encodeRecordJson,
  formatEventId,
  type StoredRecord,
} from '@picomq/protocol'
import { type Format, recut } from '../read/format.js'
import { type Slice, weightOf } from '../read/slice.js'
import { binaryParts, int32, jsonPieces } from './large-record.js'

const empty = new Uint8Array(0)
/** A binary batch begins with its version and its count. */
const binaryPreambleBytes = 5

/** Runs of records that fit in a piece. A record that does not comes alone, and not in an array. */
function* runsOf(
  { records, weight }: Slice,
  pieceBytes: number,
): Generator<readonly StoredRecord[] | StoredRecord> {
  if (weight <= pieceBytes) return yield records
  let run: StoredRecord[] = []
  let room = pieceBytes
  for (const record of records) {
    const weight = weightOf(record)
    if (weight > room && run.length > 0) {
      yield run
      run = []
      room = pieceBytes
    }
    if (weight > room) yield record
    else {
      run.push(record)
      room -= weight
    }
  }
  if (run.length > 0) yield run
}

function* jsonArray(slice: Slice, pieceBytes: number, before = '', after = ''): Generator<string> {
  let separator = ''
  yield `${before}[`
  for (const run of runsOf(slice, pieceBytes)) {
    yield separator
    if ('offset' in run) yield* jsonPieces(run, pieceBytes)
    else yield run.map(encodeRecordJson).join(',')
    separator = ','
  }
  yield `]${after}`
}

function* binaryBatch(slice: Slice, pieceBytes: number): Generator<Uint8Array> {
  if (slice.weight <= pieceBytes) return yield encodeReadBinary(slice.records)
  yield Buffer.concat([encodeReadBinary([]).subarray(0, 1), int32(slice.records.length)])
  for (const run of runsOf(slice, pieceBytes)) {
    if ('offset' in run) yield* recut(binaryParts(run, pieceBytes), pieceBytes)
    else yield encodeReadBinary(run).subarray(binaryPreambleBytes)
  }
}

export function bodiesOf({ records }: Slice): Uint8Array[] {
  return records.map((record) => record.body ?? empty)
}

export const formats = {
  json: { name: 'json', pieces: jsonArray },
  binary: { name: 'binary', pieces: binaryBatch },
  raw: {
    name: 'raw',
    pieces: (slice, pieceBytes) => recut(bodiesOf(slice), pieceBytes),
    length: (slice) => bodiesOf(slice).reduce((sum, body) => sum + body.length, 0),
  },
} satisfies Record<string, Format>

/** Both events carry the id, so a connection that breaks between them repeats nothing. */
export function eventsFormat(topicTag: string): Format {
  return {
    name: 'pico-events',
    pieces(slice, pieceBytes) {
      const { nextOffset, upToDate, closed } = slice.span
      const id = formatEventId(nextOffset, topicTag)
      const state = `{"next_seq":${nextOffset},"up_to_date":${upToDate},"closed":${closed}}`
      const control = `event: control\nid: ${id}\ndata: ${state}\n\n`
      if (slice.records.length === 0) return [control]
      return jsonArray(slice, pieceBytes, `event: data\nid: ${id}\ndata: `, `\n\n${control}`)
    },
  }
}
