import { setImmediate as nextTurn } from 'node:timers/promises'
import { appendLimits, type StoredRecord } from '@picomq/protocol'
import { decodeBatch } from '@picomq/protocol/batch'
import type { PartitionReader, ReadRequest, StoredBatch } from '@picomq/server'
import { LRUCache } from 'lru-cache'

export type Position = ReadRequest['offset']

export interface SliceRequest {
  readonly offset: Position
  /** Of keys, headers and bodies. One record always fits. */
  readonly maxBytes: number
  readonly maxRecords?: number
}

/** Where a run of records lies in its partition. */
export interface Span {
  readonly offset: number
  readonly nextOffset: number
  readonly upToDate: boolean
  /** It reaches the end of a closed partition. */
  readonly closed: boolean
}

export interface Slice {
  readonly span: Span
  readonly records: readonly StoredRecord[]
}

const recordsPerTurn = 20_000
const recordObjectBytes = 300
/** Below this many records, decoding a batch again costs less than keeping it. */
const keptRecordsMin = 500

/** Reads exact runs of records, where a partition gives whole batches. */
export class Slicer {
  /** Large batches that a slice ended in. The next would decode all of one again for a part of it. */
  readonly #cutBatches = new LRUCache<string, StoredRecord[]>({
    maxSize: 96 * 1024 * 1024,
    sizeCalculation: (records) =>
      records.reduce((sum, record) => sum + sizeOf(record) + recordObjectBytes, 0),
    ttl: 5000,
    ttlAutopurge: true,
    updateAgeOnGet: true,
  })

  async read(reader: PartitionReader, request: SliceRequest): Promise<Slice> {
    const maxRecords = Math.min(request.maxRecords ?? Infinity, appendLimits.recordsMax)
    let room = request.maxBytes
    let page = await reader.read({ offset: request.offset, maxBytes: room })
    const { offset, endOffset } = page
    const records: StoredRecord[] = []
    if (request.offset === 'end') {
      // A record that landed during the read belongs to the next one.
      const closed = page.closed && offset === endOffset
      return { records, span: { offset, nextOffset: offset, upToDate: true, closed } }
    }
    let sinceTurn = 0

    /** Gives `false` if the slice filled up within the batch. */
    const take = (decoded: readonly StoredRecord[], baseOffset: number): boolean => {
      for (let at = offset + records.length - baseOffset; at < decoded.length; at++) {
        const record = decoded[at] as StoredRecord
        room -= sizeOf(record)
        if (records.length >= maxRecords || (room < 0 && records.length > 0)) return false
        records.push(record)
      }
      return true
    }

    filling: while (page.batches.length > 0) {
      for (const stored of page.batches) {
        const key = stored.count >= keptRecordsMin ? keyOf(reader, stored) : undefined
        const kept = key === undefined ? undefined : this.#cutBatches.get(key)
        const decoded = kept ?? (await decodeBatch(stored.batch))
        if (!take(decoded, stored.baseOffset)) {
          if (key !== undefined && !kept) this.#cutBatches.set(key, decoded)
          break filling
        }
        sinceTurn += stored.count
        if (sinceTurn < recordsPerTurn) continue
        sinceTurn = 0
        await nextTurn()
      }
      const reached = offset + records.length
      if (reached >= endOffset || room <= 0 || records.length >= maxRecords) break
      page = await reader.read({ offset: reached, maxBytes: room })
    }

    const nextOffset = offset + records.length
    const upToDate = nextOffset >= page.endOffset
    return { records, span: { offset, nextOffset, upToDate, closed: upToDate && page.closed } }
  }
}

function keyOf(reader: PartitionReader, stored: StoredBatch): string {
  return `${reader.topic.id}/${reader.index}/${stored.baseOffset}`
}

/** At least 1, so that a limit in bytes also bounds a run of empty records. */
export function sizeOf({ key, headers, body }: StoredRecord): number {
  let size = (key?.length ?? 0) + (body?.length ?? 0)
  for (const { name, value } of headers) size += name.length + (value?.length ?? 0)
  return size || 1
}
