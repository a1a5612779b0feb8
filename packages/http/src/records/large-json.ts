import { setImmediate as nextTurn } from 'node:timers/promises'
import { appendLimits, type RecordInput } from '@picomq/protocol'

/** A JSON form that is one array inside fixed text. */
export interface ArrayForm {
  /** Matches the body up to and with the array's `[`. */
  readonly opening: RegExp
  /** Matches it from the array's `]` on. */
  readonly closing: RegExp
  decode(body: Uint8Array): RecordInput[]
}

const runBytesDefault = 512 * 1024
const frameBytesMax = 64

const quote = 0x22
const comma = 0x2c
const backslash = 0x5c

/**
 * Gives what `form.decode(body)` gives, but takes a large array in runs of elements, with a turn of
 * the event loop after each. Whatever is unusual or wrong is left to one decode of the whole body,
 * so that errors and their indexes are the same.
 */
export function decodeInTurns(
  body: Buffer,
  form: ArrayForm,
  runBytes = runBytesDefault,
): RecordInput[] | Promise<RecordInput[]> {
  if (body.length <= 2 * runBytes) return form.decode(body)
  return decodeRuns(body, form, runBytes).then((records) => records ?? form.decode(body))
}

async function decodeRuns(
  body: Buffer,
  form: ArrayForm,
  runBytes: number,
): Promise<RecordInput[] | undefined> {
  const opening = form.opening.exec(body.toString('latin1', 0, frameBytesMax))
  const closing = form.closing.exec(body.subarray(-frameBytesMax).toString('latin1'))
  if (!opening || !closing) return undefined
  const first = opening[0].length
  const last = body.length - closing[0].length
  const records: RecordInput[] = []
  let headerCount = 0

  for (let start = first; start <= last; ) {
    const end = endOfRun(body, { start, wanted: start + runBytes, last })
    if (end === undefined) return undefined
    const framed = [body.subarray(0, first), body.subarray(start, end), body.subarray(last)]
    const before = records.length
    try {
      for (const record of form.decode(Buffer.concat(framed))) {
        records.push(record)
        headerCount += record.headers.length
      }
    } catch {
      return undefined
    }
    const tooMany =
      records.length > appendLimits.recordsMax || headerCount > appendLimits.headersMax
    if (tooMany || records.length === before) return undefined
    start = end + 1
    await nextTurn()
  }
  return records
}

/** The first comma between elements from `wanted` on, else `last`, unless the array ends early. */
function endOfRun(
  body: Buffer,
  { start, wanted, last }: { start: number; wanted: number; last: number },
): number | undefined {
  let depth = 0
  for (let at = start; at < last; at++) {
    const byte = body[at]
    if (byte === quote) {
      for (at++; at < last && body[at] !== quote; at++) if (body[at] === backslash) at++
    } else if (byte === 0x5b || byte === 0x7b) depth++
    else if ((byte === 0x5d || byte === 0x7d) && --depth < 0) return undefined
    else if (byte === comma && depth === 0 && at >= wanted) return at
  }
  return last
}
