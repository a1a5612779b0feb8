// Decodes a JSON batch as `decodeAppendJson` does, without ever parsing much of it at once.
import { PicoError } from '@picomq/common'
import { decodeUtf8, withoutBom } from '../bytes.js'
import { jsonStepBytes, parseJson, type Steps, scanBody } from '../json-text.js'
import type { RecordInput } from '../record.js'
import { appendedRecord, itemsOf, notABatch } from './json.js'
import { appendLimits, checkRecordCount, headerBudget } from './limits.js'
import { decodeLongBase64, LongString, unescapeLong } from './long-string.js'

/** More brackets and commas than a record with all its headers has. */
const punctuationMax = 8 * appendLimits.headersPerRecordMax
const space = 0x20
const quote = 0x22
const colon = 0x3a
const backslash = 0x5c

export function* decodeAppendJsonInSteps(
  input: Uint8Array,
  stepBytes = jsonStepBytes,
): Steps<RecordInput[]> {
  const body = withoutBom(input)
  const cuts = yield* findRecords(body)
  const checkHeaders = headerBudget()
  const records: RecordInput[] = []
  const lengthOf = (from: number, to: number): number =>
    (cuts[to] as number) - (cuts[from] as number)

  for (let first = 0, end = 1; end < cuts.length; first = end++) {
    while (end + 1 < cuts.length && lengthOf(first, end + 1) <= stepBytes) end++
    const run = body.subarray((cuts[first] as number) + 1, cuts[end])
    const items =
      run.length > 4 * stepBytes
        ? yield* parseLong(run, stepBytes)
        : (parseJson(`[${decodeUtf8(run)}]`) as unknown[])
    for (const item of items) records.push(appendedRecord(item, records.length, checkHeaders))
    yield
  }
  checkRecordCount(records.length)
  return records
}

/** Checks the syntax and the frame. Gives the places of the array's brackets and of its commas. */
function* findRecords(body: Uint8Array): Steps<number[]> {
  const frame: number[] = []
  const cuts: number[] = []
  let count = -1
  let punctuation = 0
  let crowded: number | undefined
  yield* scanBody(body, (at, depth) => {
    if (depth > 2) {
      if (++punctuation > punctuationMax) crowded ??= count
    } else if (depth === 2) {
      if (count++ < appendLimits.recordsMax) cuts.push(at)
      punctuation = 0
    } else if (frame.length < 3) frame.push(at)
  })

  const [open = 0] = cuts
  if (frame.length !== 2 || body[frame[0] as number] !== 0x7b || body[open] !== 0x5b) {
    throw notABatch()
  }
  itemsOf(parseJson(`${decodeUtf8(body.subarray(frame[0], open))}[]}`))
  checkRecordCount(count)
  if (crowded === undefined) return cuts
  const fault = `it has more parts than a record with ${appendLimits.headersPerRecordMax} headers`
  throw new PicoError('too_large', `record ${crowded}: ${fault}`, { recordIndex: crowded })
}

/** Parses a run of one record, in which the long strings become `LongString`s. */
function* parseLong(run: Uint8Array, stepBytes: number): Steps<unknown[]> {
  const long = new Map<unknown, LongString>()
  // No client can guess it, so no text of the record is taken for a stand-in.
  const mark = crypto.randomUUID()
  let text = '['
  let copied = 0
  for (let open = run.indexOf(quote), close = 0; open >= 0; open = run.indexOf(quote, close + 1)) {
    for (close = open + 1; run[close] !== quote; ) {
      const pause = close + stepBytes
      close = skipText(run, close, pause)
      if (close >= pause) yield
    }
    let next = close + 1
    while ((run[next] as number) <= space) next++
    if (run[next] === colon || close - open <= stepBytes / 1024) continue
    const standIn = mark + long.size
    long.set(standIn, yield* unescapeLong(run.subarray(open + 1, close), stepBytes))
    text += decodeUtf8(run.subarray(copied, open + 1)) + standIn
    copied = close
  }
  text += `${decodeUtf8(run.subarray(copied))}]`
  const items = JSON.parse(text, (_name, value) => long.get(value) ?? value)

  const headers = items[0]?.headers
  for (const fields of [items[0], ...(Array.isArray(headers) ? headers : [])]) {
    for (const [name, value] of Object.entries(fields ?? {})) {
      if (!(value instanceof LongString)) continue
      if (name.endsWith('_b64')) fields[name] = yield* decodeLongBase64(value, stepBytes)
      else if (name === 'name') fields[name] = value.bytes && decodeUtf8(value.bytes)
    }
  }
  return items
}

/** Where a string's closing quote is, or else a place from `pause` on that is in no escape. */
function skipText(bytes: Uint8Array, from: number, pause: number): number {
  let at = from
  while (at < pause && bytes[at] !== quote) at += bytes[at] === backslash ? 2 : 1
  return at
}
