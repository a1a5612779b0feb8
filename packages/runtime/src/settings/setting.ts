import { parseSize, parseWhole, type WholeRange } from '@picomq/common'
import { parseDuration } from '@picomq/common/duration'

/** One setting of a node. Its flag, its variable and its line in the docs all come from this. */
export interface Setting<Value> {
  readonly summary: string
  /** Stands for the value in help, as in `SIZE`. A switch has none. */
  readonly hint: string | undefined
  readonly default?: string
  /** It may be given several times, or as a list with commas. */
  readonly repeatable?: boolean
  /** Gets each text that was given, or else the default. An error shows a good value. */
  read(texts: readonly string[]): Value
}

/** A setting is wrong, and nothing was started. */
export class SettingError extends Error {
  override readonly name = 'SettingError'
}

/** A kind of value. */
export interface Form<Value> {
  readonly hint: string
  parse(text: string): Value
}

export function withDefault<Value>(
  form: Form<Value>,
  fallback: string,
  summary: string,
): Setting<Value> {
  return {
    summary,
    hint: form.hint,
    default: fallback,
    read: ([text = fallback]) => form.parse(text),
  }
}

export function optional<Value>(form: Form<Value>, summary: string): Setting<Value | undefined> {
  return {
    summary,
    hint: form.hint,
    read: ([text]) => (text === undefined ? undefined : form.parse(text)),
  }
}

export function repeatable<Value>(form: Form<Value>, summary: string): Setting<Value[]> {
  const read = (texts: readonly string[]): Value[] =>
    texts
      .flatMap((text) => text.split(/[\s,]+/))
      .filter(Boolean)
      .map(form.parse)
  return { summary, hint: form.hint, repeatable: true, read }
}

export function toggle(summary: string): Setting<boolean> {
  return {
    summary,
    hint: undefined,
    read([text = 'false']) {
      if (/^(true|1|yes|on)$/i.test(text)) return true
      if (/^(false|0|no|off)$/i.test(text)) return false
      throw new Error(`"${text}" is neither true nor false`)
    },
  }
}

export function text(hint: string): Form<string> {
  return { hint, parse: (given) => given }
}

export function whole(range: WholeRange): Form<number> {
  return { hint: 'N', parse: (given) => parseWhole(given, range) }
}

export function oneOf<const Word extends string>(...words: Word[]): Form<Word> {
  return {
    hint: words.join('|'),
    parse(given) {
      const word = words.find((one) => one === given.toLowerCase())
      if (word === undefined) throw new Error(`"${given}" is not one of ${words.join(', ')}`)
      return word
    },
  }
}

export function size({ min = 0, max = Number.MAX_SAFE_INTEGER }: WholeRange = {}): Form<number> {
  return {
    hint: 'SIZE',
    parse(given) {
      const bytes = parseSize(given)
      if (bytes < min) throw new Error(`"${given}" is too small: the least is ${min} bytes`)
      if (bytes > max) throw new Error(`"${given}" is too large: the most is ${max} bytes`)
      return bytes
    },
  }
}

const durationMaxMs = 2 ** 31 - 1

/** A bare number counts in `unit`, and may have a fraction. */
export function duration(
  unit: 'ms' | 's',
  { min = 0, max = durationMaxMs }: WholeRange = {},
): Form<{ ms: number }> {
  return {
    hint: unit === 's' ? 'SECONDS' : 'MS',
    parse(given) {
      const ms = parseDuration(/^[\d.]+$/.test(given) ? given + unit : given, 1)
      if (ms >= min && ms <= max) return { ms }
      throw new Error(`"${given}" is not from ${min}ms to ${max}ms`)
    },
  }
}

export interface ListenAddress {
  readonly host: string
  readonly port: number
}

export const listenAddress: Form<ListenAddress> = {
  hint: 'HOST:PORT',
  parse(given) {
    const [, inBrackets, name, port] =
      /^(?:\[([\da-f:.]+)\]|([\w.-]+)):(\d{1,5})$/i.exec(given) ?? []
    const host = inBrackets ?? name
    if (host !== undefined && Number(port) <= 65_535) return { host, port: Number(port) }
    throw new Error(`"${given}" is not an address such as 127.0.0.1:4437`)
  },
}
