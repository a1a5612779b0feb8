import { setImmediate as nextTurn } from 'node:timers/promises'
import { type Account, type MemoryBudget, mediumClaimBytes, type Use } from '@picomq/common'
import { appendLimits, recordBytes, type StoredRecord } from '@picomq/protocol'
import {
  BatchRecords,
  decodedItemBytes,
  isCompressed,
  itemsPerTurn,
  unpack,
} from '@picomq/protocol/batch'
import {
  batchKey,
  holdOversized,
  isOversized,
  type Page,
  type PartitionReader,
  type ReadRequest,
  type StoredBatch,
} from '@picomq/server'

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
  /** About the size of the records once they are encoded. */
  readonly weight: number
  /** Gives back the memory that it is charged for. */
  release(): void
}

/** What encoding adds to a record or a header. */
const framingBytes = 48
/** A compressed batch that a slice ended in stays decompressed for this long, for the next slice. */
const lingerMs = 2000

/** Reads exact runs of records, where a partition gives whole batches. */
export class Slicer {
  readonly #memory: MemoryBudget
  readonly #pageBytesMin: number

  /** While memory is short, slices shrink to `pageBytesMin`. */
  constructor(memory: MemoryBudget, pageBytesMin: number) {
    this.#memory = memory
    this.#pageBytesMin = pageBytesMin
  }

  async read(reader: PartitionReader, request: SliceRequest): Promise<Slice> {
    const room = Math.max(this.#pageBytesMin, Math.floor(this.#memory.responses.room))
    const maxBytes = Math.min(request.maxBytes, room)
    const filling = new Filling(this.#memory, reader, { ...request, maxBytes })
    try {
      return await filling.fill()
    } catch (error) {
      filling.release()
      throw error
    }
  }

  /** For a glance by one who holds a slice, and must not wait for the room that this takes up. */
  async bodyAt(reader: PartitionReader, offset: number): Promise<Uint8Array> {
    const { batch, baseOffset } = (await reader.read({ offset, maxBytes: 1 }))
      .batches[0] as StoredBatch
    const records = new BatchRecords(batch, await unpack(batch))
    records.skip(offset - baseOffset)
    return records.next().body ?? new Uint8Array(0)
  }
}

/** One slice while it is being read, and the memory that it holds. */
class Filling {
  readonly #memory: MemoryBudget
  readonly #reader: PartitionReader
  readonly #request: SliceRequest
  readonly #account: Account
  readonly #records: StoredRecord[] = []
  readonly #releases: (() => void)[] = []
  #room: number
  #items = 0

  constructor(memory: MemoryBudget, reader: PartitionReader, request: SliceRequest) {
    this.#memory = memory
    this.#reader = reader
    this.#request = request
    this.#room = request.maxBytes
    this.#account = memory.responses.open()
    this.#account.take(request.maxBytes)
  }

  readonly release = (): void => {
    this.#account.close()
    for (const release of this.#releases.splice(0)) release()
  }

  async fill(): Promise<Slice> {
    let page = await this.#firstPage()
    const { offset } = page
    if (this.#request.offset === 'end') {
      // A record that landed during the read belongs to the next one.
      const closed = page.closed && offset === page.endOffset
      return this.#slice({ offset, nextOffset: offset, upToDate: true, closed })
    }
    filling: while (page.batches.length > 0) {
      for (const stored of page.batches) {
        const taking = this.#take(stored, offset + this.#records.length - stored.baseOffset)
        if (!(await taking)) break filling
      }
      const reached = offset + this.#records.length
      if (reached >= page.endOffset || this.#room <= 0 || this.#isFull()) break
      page = await this.#reader.read({ offset: reached, maxBytes: this.#room })
      if (isOversized(page, this.#request.maxBytes)) break
    }
    const nextOffset = offset + this.#records.length
    const upToDate = nextOffset >= page.endOffset
    return this.#slice({ offset, nextOffset, upToDate, closed: upToDate && page.closed })
  }

  #slice(span: Span): Slice {
    const weight = this.#request.maxBytes - this.#room + this.#items * framingBytes
    return { span, records: this.#records, weight, release: this.release }
  }

  async #firstPage(): Promise<Page> {
    const { offset, maxBytes } = this.#request
    let page: Page | undefined = await this.#reader.read({ offset, maxBytes })
    if (!isOversized(page, maxBytes)) return page
    const hold = holdOversized(this.#memory, this.#reader, page)
    this.#releases.push(hold.leave)
    if (hold.charged) return page
    page = undefined
    await hold.value
    return this.#reader.read({ offset, maxBytes })
  }

  /** Takes records from the one at `index` on. Gives `false` if no further batch may follow. */
  async #take(stored: StoredBatch, index: number): Promise<boolean> {
    const { batch } = stored
    const shared: Use<Uint8Array> | undefined = isCompressed(batch)
      ? this.#memory.unpackedBatches.use(batchKey(this.#reader, stored), async (account) =>
          unpack(batch, account),
        )
      : undefined
    let cut = false
    if (shared) this.#releases.push(() => shared.leave(cut ? lingerMs : 0))
    const unpacked = (shared ? await shared.value : unpack(batch)) as Buffer
    const records = new BatchRecords(batch, unpacked)
    records.skip(index)
    for (let turn = this.#turn; records.left > 0 && !cut; ) {
      cut = this.#isFull() || !this.#add(nextOf(records, unpacked))
      if (turn !== this.#turn) turn = await nextTurn(this.#turn)
    }
    if (!shared) return !cut
    // Two readers who each held a large one while they waited for the next would wait for ever.
    if (unpacked.length > mediumClaimBytes) return false
    this.#account.take(unpacked.length)
    this.#releases.pop()?.()
    return !cut
  }

  get #turn(): number {
    return Math.floor(this.#items / itemsPerTurn)
  }

  #isFull(): boolean {
    const { maxRecords = Infinity, maxBytes } = this.#request
    if (this.#records.length >= Math.min(maxRecords, appendLimits.recordsMax)) return true
    // Tiny records cost far more as objects than the bytes that room was taken for.
    return this.#items * decodedItemBytes > maxBytes && this.#memory.responses.room === 0
  }

  #add(record: StoredRecord): boolean {
    const size = sizeOf(record)
    if (size > this.#room && this.#records.length > 0) return false
    const items = 1 + record.headers.length
    this.#records.push(record)
    this.#room -= size
    this.#items += items
    this.#account.take(items * decodedItemBytes)
    return true
  }
}

/** Header names are decoded into text, so the readers of a large record share one decoding. */
const largeRecords = new WeakMap<ArrayBufferLike, Map<string, StoredRecord>>()

function nextOf(records: BatchRecords, unpacked: Buffer): StoredRecord {
  if (records.nextLength <= mediumClaimBytes) return records.next()
  const known = largeRecords.get(unpacked.buffer) ?? new Map<string, StoredRecord>()
  const key = `${unpacked.byteOffset}/${records.left}`
  const record = known.get(key)
  if (record) records.skip(1)
  else largeRecords.set(unpacked.buffer, known.set(key, records.next()))
  return known.get(key) as StoredRecord
}

export function weightOf(record: StoredRecord): number {
  return sizeOf(record) + (1 + record.headers.length) * framingBytes
}

/** At least 1, so that a limit in bytes also bounds a run of empty records. */
function sizeOf(record: StoredRecord): number {
  return recordBytes(record) || 1
}
