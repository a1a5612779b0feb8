import { type RecordInput, recordBytes } from '@picomq/protocol'
import type { Payload } from '../dialects/dialect.js'
import type { ClientError } from '../errors.js'
import type { AppendResult } from '../results.js'

/** What a record costs beside its bytes, so that tiny ones count against the buffer too. */
const recordOverheadBytes = 64

export function sizeOf(record: RecordInput): number {
  return recordBytes(record) + recordOverheadBytes + 8 * record.headers.length
}

/** The records of one request, and what is known of its attempts. */
export class Batch {
  /** Emptied once they are encoded. */
  records: RecordInput[] = []
  bytes = 0
  /** It takes no more records. */
  sealed = false
  payload: Payload | undefined
  /** Given at the first attempt, and kept for as long as the claim lasts. */
  seq: number | undefined
  inFlight = false
  /** Some attempt ended without saying whether it was stored. */
  inDoubt = false
  /** How the last attempt ended. */
  outcome: AppendResult | ClientError | undefined
  /** Gives nothing if only the success of a later batch showed that this one is stored. */
  readonly stored: Promise<AppendResult | undefined>
  resolve!: (result: AppendResult | undefined) => void
  reject!: (error: ClientError) => void

  constructor() {
    this.stored = new Promise((resolve, reject) => Object.assign(this, { resolve, reject }))
    // A caller may leave it to `flush` to report a failure.
    this.stored.catch(() => {})
  }
}
