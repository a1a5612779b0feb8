import {
  batchContentTypes,
  decodeReadBinary,
  decodeReadJson,
  encodeAppendBinary,
  encodeAppendJson,
  formatEventId,
  type Position,
  picoHeaders,
  type StoredRecord,
} from '@picomq/protocol'
import type { Start } from '../inputs.js'
import { ReadRecord } from '../record.js'
import type { StreamRecord } from '../results.js'
import { type Dialect, numberHeader, requiredHeader } from './dialect.js'

export const picoDialect: Dialect = {
  mount: '/_pico',
  headers: { ...picoHeaders, next: picoHeaders.nextSeq, match: picoHeaders.matchSeq },
  typed: false,
  positionOf: (offset) => String(offset),

  encode(records) {
    // Only the JSON form has a place for a record's own time.
    const timed = records.some(({ timestampMs }) => timestampMs !== undefined)
    return {
      contentType: timed ? batchContentTypes.json : batchContentTypes.binary,
      body: timed ? encodeAppendJson(records) : encodeAppendBinary(records),
      count: records.length,
    }
  },

  appended(reply, count) {
    const start = reply.header(picoHeaders.startSeq)
    return {
      start,
      next: requiredHeader(reply, picoHeaders.nextSeq),
      timestampMs: numberHeader(reply, picoHeaders.timestamp),
      duplicate: start === undefined && count > 0,
    }
  },

  readQuery: (from, { count, bytes, keepAlive }) => ({
    seq: seqOf(from),
    count,
    bytes,
    format: 'binary',
    keep_alive: keepAlive === false ? 'false' : undefined,
  }),
  eventQuery: (from) => ({ seq: seqOf(from) }),
  pageRecords: (body, { partition }) => recordsOf(decodeReadBinary(body), partition),
  eventRecords: (data, { partition }) => recordsOf(decodeReadJson(data), partition),

  control(data) {
    const { next_seq: next, up_to_date: upToDate, closed } = JSON.parse(data)
    return { next: { offset: Number(next) }, upToDate: upToDate === true, closed: closed === true }
  },
}

function seqOf(from: Start): string | undefined {
  if (typeof from === 'object') return picoPositionOf(from)
  return from === 'beginning' ? undefined : from
}

/** A position that names its topic keeps that, for the node to check. */
export function picoPositionOf({ offset, tag }: Position): string {
  return tag === undefined ? String(offset) : formatEventId(offset, tag)
}

function recordsOf(stored: readonly StoredRecord[], partition: number): StreamRecord[] {
  return stored.map((record) => {
    const { offset } = record
    return new ReadRecord({ partition, position: String(offset), next: String(offset + 1) }, record)
  })
}
