import { hasCode, messageOf, PicoError } from '@picomq/common'
import { allocateBytes, decodeUtf8, withoutBom } from './bytes.js'
import { JsonScanner, type PunctuationListener } from './json-scanner.js'
import { appendLimits } from './wire/limits.js'

const comma = 0x2c
const openArray = 0x5b
const closeArray = 0x5d

/** Throws `bad_request` unless the input is one JSON value in UTF-8. */
export function parseJson(input: Uint8Array | string): unknown {
  const text = typeof input === 'string' ? input : decodeUtf8(input)
  if (text === undefined) throw new PicoError('bad_request', 'the body is not UTF-8 text')
  try {
    return JSON.parse(text)
  } catch (cause) {
    throw new PicoError('bad_request', `the body is not JSON: ${messageOf(cause)}`, { cause })
  }
}

/** Work that is cut into steps, between which its caller may do other things. */
export type Steps<Result> = Generator<undefined, Result, undefined>

/** About a millisecond of scanning. */
export const jsonStepBytes = 256 * 1024

export function runSteps<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next()
    if (step.done) return step.value
  }
}

/** Throws `bad_request` unless a body is one JSON value. */
export function* scanBody(
  bytes: Uint8Array,
  listener: PunctuationListener,
  depthMax?: number,
): Steps<void> {
  const scanner = new JsonScanner(bytes, listener, depthMax)
  try {
    while (!scanner.step(jsonStepBytes)) yield
  } catch (cause) {
    if (!hasCode(cause, 'bad_request')) throw cause
    throw new PicoError('bad_request', `the body is not JSON: ${cause.message}`, { cause })
  }
}

/**
 * The elements of a top-level array, or else the one value, as views of `bytes` without the space
 * around them. Nothing is serialised again, so `1.10` stays `1.10`. Throws `bad_request` if the
 * bytes are not JSON, and `too_large` past `elementsMax`.
 */
export function splitJson(bytes: Uint8Array, elementsMax?: number): Uint8Array[] {
  return runSteps(splitJsonInSteps(bytes, elementsMax, Number.POSITIVE_INFINITY))
}

/** The same for what a client sends, whose depth has a limit. */
export function* splitJsonInSteps(
  bytes: Uint8Array,
  elementsMax: number = appendLimits.recordsMax,
  depthMax?: number,
): Steps<Uint8Array[]> {
  const value = withoutBom(bytes)
  const elements: Uint8Array[] = []
  let start: number | undefined
  let isArray = false
  yield* scanBody(
    value,
    (at, depth) => {
      if (depth > 1) return
      if (start === undefined) isArray = value[at] === openArray
      else if (isArray) {
        const element = trimmed(value, start, at)
        if (element.length > 0 && elements.push(element) > elementsMax) {
          throw new PicoError('too_large', `the array holds more than ${elementsMax} elements`)
        }
      }
      start = at + 1
    },
    depthMax,
  )
  return isArray ? elements : [trimmed(value)]
}

/** The JSON array of these values, each kept as written. */
export function joinJson(values: readonly Uint8Array[]): Uint8Array {
  const size = values.reduce((sum, value) => sum + value.length + 1, 1)
  const array = allocateBytes(Math.max(size, 2))
  let at = 0
  for (const value of values) {
    array[at++] = comma
    array.set(value, at)
    at += value.length
  }
  array[0] = openArray
  array[array.length - 1] = closeArray
  return array
}

function trimmed(bytes: Uint8Array, from = 0, to = bytes.length): Uint8Array {
  let start = from
  let end = to
  while (start < end && isJsonSpace(bytes[start])) start++
  while (end > start && isJsonSpace(bytes[end - 1])) end--
  return bytes.subarray(start, end)
}

export function isJsonSpace(byte: number | undefined): boolean {
  return byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09
}
