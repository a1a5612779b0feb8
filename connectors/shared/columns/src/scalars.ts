// Exact conversions of JSON values. None rounds: what does not fit is a `RejectedError`.
import {
  floatKeeps,
  isJsonNumber,
  type Json,
  RejectedError,
  stringifyJson,
} from '@picomq/connector-sdk'

const numeral = /^([+-]?)(\d{1,400})(?:\.(\d{1,400}))?(?:e([+-]?\d{1,3}))?$/i
const instant =
  /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d:\d\d)(?:\.(\d{1,9}))?(Z|[+-][01]\d(?::?[0-5]\d)?)?)?$/i
const dayNanos = 86_400_000_000_000n

export function misfit(value: Json, wanted: string): RejectedError {
  return new RejectedError(`${stringifyJson(value).slice(0, 80)} is not ${wanted}`)
}

/** A number, or the text of one, times ten to the power of `scale`. */
function scaled(value: Json, scale: number): bigint | undefined {
  const match = (isJsonNumber(value) || typeof value === 'string') && numeral.exec(String(value))
  if (!match) return undefined
  const [, sign, whole, fraction = '', exponent = '0'] = match
  const digits = BigInt(`${sign}${whole}${fraction}`)
  const shift = scale + Number(exponent) - fraction.length
  const power = 10n ** BigInt(Math.abs(shift))
  if (shift >= 0) return digits * power
  return digits % power === 0n ? digits / power : undefined
}

export function integerOf(value: Json, bits: number, signed = true): bigint {
  const integer = Number.isSafeInteger(value) ? BigInt(value as number) : scaled(value, 0)
  const wrap = signed ? BigInt.asIntN : BigInt.asUintN
  if (integer !== undefined && wrap(bits, integer) === integer) return integer
  throw misfit(value, `${signed ? 'a signed' : 'an unsigned'} integer of ${bits} bits`)
}

export function decimalOf(
  value: Json,
  { precision, scale }: { precision: number; scale: number },
): bigint {
  const unscaled = scaled(value, scale)
  const limit = 10n ** BigInt(precision)
  if (unscaled !== undefined && -limit < unscaled && unscaled < limit) return unscaled
  throw misfit(value, `a decimal(${precision}, ${scale})`)
}

/** The nearest float, if it gives back every digit that was written. */
export function floatOf(value: Json, bits: 32 | 64): number {
  const double = isNumeral(value) ? Number(String(value)) : Number.NaN
  const float = bits === 32 ? Math.fround(double) : double
  if (floatKeeps(String(value), float)) return float
  throw misfit(value, `a number that a float of ${bits} bits holds`)
}

export function booleanOf(value: Json): boolean {
  if (typeof value === 'boolean') return value
  throw misfit(value, 'true or false')
}

export function uuidOf(value: Json): Buffer {
  if (typeof value === 'string' && /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(value)) {
    return Buffer.from(value.replaceAll('-', ''), 'hex')
  }
  throw misfit(value, 'a UUID')
}

export function floorDivide(dividend: bigint, divisor: bigint): bigint {
  return dividend / divisor - (dividend % divisor < 0n ? 1n : 0n)
}

/** RFC 3339, or `YYYY-MM-DD[ HH:MM:SS]` in UTC, as nanoseconds since 1970. */
export function nanosOf(value: Json): bigint {
  const match = typeof value === 'string' ? instant.exec(value) : null
  const [, date, time = '00:00:00', fraction = '', zone = 'Z'] = match ?? []
  const localMs = Date.parse(`${date}T${time}Z`)
  // Date.parse takes the 30th of February for a day in March.
  if (new Date(localMs).getUTCDate() !== Number(date?.slice(8))) {
    throw misfit(value, 'a time such as 2024-05-06T07:08:09Z')
  }
  const [, sign, hours = 0, minutes = 0] = /([+-])(\d\d):?(\d\d)?/.exec(zone) ?? []
  const zoneMs = (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000
  return BigInt(localMs - zoneMs) * 1_000_000n + BigInt(fraction.padEnd(9, '0'))
}

/** RFC 3339 in UTC, with nine decimals. */
export function formatNanos(nanos: bigint): string {
  const seconds = floorDivide(nanos, 1_000_000_000n)
  const fraction = String(nanos - seconds * 1_000_000_000n).padStart(9, '0')
  return `${new Date(Number(seconds) * 1000).toISOString().slice(0, -5)}.${fraction}Z`
}

/** The years 1 to 9999, which every reader can show. */
function inYears(nanos: bigint, value: Json): bigint {
  if (nanos >= -719_162n * dayNanos && nanos < 2_932_897n * dayNanos) return nanos
  throw misfit(value, 'in the years 1 to 9999; see timestamp_unit')
}

/** A date as text, or a count of days, as days since 1970. */
export function daysOf(value: Json): bigint {
  const nanos = inYears(
    typeof value === 'string' ? nanosOf(value) : integerOf(value, 32) * dayNanos,
    value,
  )
  if (nanos % dayNanos === 0n) return nanos / dayNanos
  throw misfit(value, 'a date without a time of day')
}

const unitDecimals = { s: 0, ms: 3, us: 6, ns: 9 }
export type TimeUnit = keyof typeof unitDecimals

/** Three years. Any recent time, if read in a unit a thousand times too fine, is nearer to 1970. */
const plausibleNanosMin = 10n ** 17n

export function isNumeral(value: Json): boolean {
  return isJsonNumber(value) || (typeof value === 'string' && numeral.test(value))
}

/**
 * A time as a count of seconds with `decimals` decimals. A number is in `unit`, else in that of the
 * column, and then it is rejected if it looks like one in a coarser unit.
 */
export function ticksOf(value: Json, decimals: number, unit?: TimeUnit): bigint {
  const counted = isNumeral(value)
  const nanos = counted ? scaled(value, 9 - (unit ? unitDecimals[unit] : decimals)) : nanosOf(value)
  const near1970 = nanos && -plausibleNanosMin < nanos && nanos < plausibleNanosMin
  if (counted && !unit && decimals > 0 && near1970) {
    throw misfit(value, "a likely time in the column's unit; set timestamp_unit")
  }
  const tick = 10n ** BigInt(9 - decimals)
  if (nanos !== undefined && nanos % tick === 0n) return inYears(nanos, value) / tick
  throw misfit(value, `a time with at most ${decimals} decimals of a second`)
}

export function formatDecimal(unscaled: bigint, scale: number): string {
  if (scale === 0) return String(unscaled)
  const [, sign, unsigned = ''] = /(-?)(\d+)/.exec(String(unscaled)) ?? []
  const digits = unsigned.padStart(scale + 1, '0')
  return `${sign}${digits.slice(0, -scale)}.${digits.slice(-scale)}`
}

export function formatDays(days: bigint | number): string {
  return new Date(Number(days) * 86_400_000).toISOString().slice(0, 10)
}
