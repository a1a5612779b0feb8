// Parsers for the text of headers and query parameters. `label` names the source in the error.
import { PicoError } from '@picomq/common'

const shownLengthMax = 100
const timeMaxMs = Date.UTC(9999, 11, 31, 23, 59, 59)
const rfc3339 = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d))$/i

/** A caller's text, fit to stand in a message. */
export function shown(text: string): string {
  return JSON.stringify(text.length > shownLengthMax ? `${text.slice(0, shownLengthMax)}…` : text)
}

export function badValue(label: string, text: string, expected: string): PicoError {
  return new PicoError('bad_request', `${label} must be ${expected}, not ${shown(text)}`)
}

export interface Bounds {
  readonly min?: number
  readonly max?: number
}

export function wholeNumber(label: string, text: string, bounds: Bounds = {}): number {
  const { min = 0, max = Number.MAX_SAFE_INTEGER } = bounds
  const value = Number(text)
  if (/^\d+$/.test(text) && value >= min && value <= max) return value
  throw badValue(label, text, `a whole number from ${min} to ${max}`)
}

export function flag(label: string, text: string): boolean {
  return oneOf(label, text, ['true', 'false']) === 'true'
}

export function oneOf<Choice extends string>(
  label: string,
  text: string,
  choices: readonly Choice[],
): Choice {
  const lowered = text.toLowerCase()
  const choice = choices.find((candidate) => candidate === lowered)
  if (choice === undefined) throw badValue(label, text, choices.join(' or '))
  return choice
}

/** An RFC 3339 time or a number of milliseconds, as milliseconds. */
export function timeOrMs(label: string, text: string): number {
  return /^\d+$/.test(text) ? wholeNumber(label, text, { max: timeMaxMs }) : time(label, text)
}

export function time(label: string, text: string): number {
  const [, day, rest] = rfc3339.exec(text) ?? []
  const timeMs = Date.parse(`${day}T${rest?.toUpperCase()}`)
  // `Date` takes 30 February for a day in March.
  if (timeMs >= 0 && timeMs <= timeMaxMs && new Date(`${day}`).toISOString().startsWith(`${day}`)) {
    return timeMs
  }
  throw badValue(label, text, 'an RFC 3339 time such as 2030-01-31T12:00:00Z')
}
