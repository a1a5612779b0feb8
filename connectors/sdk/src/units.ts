import ms from 'ms'

/** `1.5s` and `1m 30s` in milliseconds. A bare number other than 0 is too ambiguous to accept. */
export function parseDuration(input: string): number | undefined {
  const text = input.trim().replace(/millis\b/i, 'ms')
  if (!/^(0|\d.*[a-z])$/i.test(text)) return undefined
  const parts = text.split(/(?<=[a-z])\s*(?=\d)/i) as ms.StringValue[]
  const totalMs = parts.reduce((sum, part) => sum + ms(part), 0)
  // Timers cannot wait much longer.
  return totalMs <= ms('24d') ? Math.round(totalMs) : undefined
}

/** `8MiB`, `8 MB` and `1024` in bytes. As in the node's flags, `8M` is `8MiB`. */
export function parseSize(input: string): number | undefined {
  const match = /^(\d+(?:\.\d+)?)\s*(?:([kmg])(i?))?(b?)$/.exec(input.trim().toLowerCase())
  if (!match) return undefined
  const [, amount, prefix, binary, b] = match
  const power = prefix ? 'kmg'.indexOf(prefix) + 1 : 0
  return Math.round(Number(amount) * (binary || !b ? 1024 : 1000) ** power)
}
