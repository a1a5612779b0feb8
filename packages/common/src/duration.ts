import ms from 'ms'

/** Takes a number of `unitMs`, or one with its own unit such as `7d`. Gives a count of `unitMs`. */
export function parseDuration(text: string, unitMs: number): number {
  const given = text.trim() as ms.StringValue
  const count = Math.round(given ? ms(given) * (/\d$/.test(given) ? unitMs : 1) : -1) / unitMs
  if (Number.isSafeInteger(count) && count >= 0) return count
  const whole = unitMs === 1 ? 'milliseconds' : 'seconds'
  throw new Error(`"${text}" is not a whole number of ${whole}, or a time such as 90s, 12h or 7d`)
}
