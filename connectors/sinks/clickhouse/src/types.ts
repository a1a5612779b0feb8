// ClickHouse wraps, clamps or cuts a value that does not fit, so each is checked here first.
// RowBinary: https://clickhouse.com/docs/interfaces/formats/RowBinary
import { isIPv4 } from 'node:net'
import {
  arrayOf,
  booleanOf,
  daysOf,
  decimalOf,
  floatOf,
  formatDays,
  formatDecimal,
  formatNanos,
  integerOf,
  type Matching,
  misfit,
  objectOf,
  ticksOf,
  uuidOf,
  valuesFor,
} from '@picomq/connector-columns'
import {
  FatalError,
  type Json,
  RejectedError,
  stringifyJson,
  wholeText,
} from '@picomq/connector-sdk'

export interface Codec {
  /** The value in a form that the server's JSON reader takes exactly. A misfit is rejected. */
  check(value: Json): Json
  /** What `check` gave, as RowBinary. */
  bytes(checked: Json): Buffer
}

export interface Rules extends Matching {
  readonly binary: boolean
}

export const [no, yes] = [Buffer.of(0), Buffer.of(1)]

/** The years 1900 to 2299. */
const wideDays = [-25_567n, 120_530n] as const
const plainTime = /^\d{4}-\d\d-\d\d([T ][\d:.]+Z?)?$/

function integer(value: Json, bits: number, signed: boolean): Buffer {
  const digits = BigInt.asUintN(bits, integerOf(value, bits, signed)).toString(16)
  return Buffer.from(digits.padStart(bits / 4, '0'), 'hex').reverse()
}

function counted(count: number, parts: Buffer[]): Buffer {
  const varint: number[] = []
  let rest = count
  for (; rest > 127; rest >>>= 7) varint.push((rest & 127) | 128)
  return Buffer.concat([Buffer.of(...varint, rest), ...parts])
}

/** Splits at the commas that are outside brackets and quotes. */
function argumentsOf(text: string): string[] {
  const parts = ['']
  let depth = 0
  for (const [token] of text.matchAll(/'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`|./gs)) {
    depth += token === '(' ? 1 : token === ')' ? -1 : 0
    parts.push(...(token === ',' && depth === 0 ? [''] : [parts.pop() + token]))
  }
  return parts.map((part) => part.trim())
}

function textOf(value: Json): string {
  return typeof value === 'string' ? wholeText(value) : stringifyJson(value)
}

function within(count: bigint, [min, end]: readonly bigint[], value: Json): bigint {
  if (count >= (min as bigint) && count < (end as bigint) && count < 2n ** 63n) return count
  throw misfit(value, "in the column's range")
}

function timeCodec(bits: 32 | 64, decimals: number, rules: Rules): Codec {
  const range =
    bits === 32 ? [0n, 2n ** 32n] : wideDays.map((days) => days * 86_400n * 10n ** BigInt(decimals))
  return {
    check(value) {
      const ticks = within(ticksOf(value, decimals, rules.timestamp_unit), range, value)
      // The server reads a time without a zone in the column's own.
      if (typeof value === 'string' && plainTime.test(value)) return value
      return formatNanos(ticks * 10n ** BigInt(9 - decimals))
    },
    bytes: (text) => integer(ticksOf(text, decimals), bits, bits === 64),
  }
}

function enumCodec(members: string[], bits: number): Codec {
  const codes = new Map<Json, number>()
  for (const member of members) {
    const [, name = '', code] = /^'(.*)' = (-?\d+)$/s.exec(member) ?? []
    codes.set(name.replace(/\\(['\\])/g, '$1'), Number(code)).set(Number(code), Number(code))
  }
  return {
    check(value) {
      if (codes.has(value)) return value
      throw misfit(value, 'a member of the enum')
    },
    bytes: (value) => integer(codes.get(value) as number, bits, true),
  }
}

function tupleCodec(members: string[], rules: Rules): Codec {
  const parts = members.map((member) => {
    const [, name = '', type = member] = /^(\w+|`[^`]+`) (.+)$/s.exec(member) ?? []
    return { name: name.replaceAll('`', ''), ...codecOf(type, rules) }
  })
  return {
    check(value) {
      const items = Array.isArray(value) ? value : valuesFor(parts, value, rules)
      if (items.length !== parts.length) throw misfit(value, `a tuple of ${parts.length}`)
      return parts.map(({ check }, at) => check(items[at] ?? null))
    },
    bytes: (items) =>
      Buffer.concat(parts.map(({ bytes }, at) => bytes((items as Json[])[at] as Json))),
  }
}

function presentCodec(name: string, args: string[], rules: Rules): Codec | undefined {
  const [first = '', second = ''] = args
  const [, unsigned, width] = /^(U?)Int(\d+)$/.exec(name) ?? []
  if (width) {
    return {
      check(value) {
        const whole = integerOf(value, Number(width), !unsigned)
        // JSON without a bigint is written much faster.
        return Number.isSafeInteger(value) ? value : whole
      },
      bytes: (value) => integer(value, Number(width), !unsigned),
    }
  }
  switch (name) {
    case 'Bool':
      return { check: booleanOf, bytes: (value) => (value ? yes : no) }
    case 'Float32':
      return {
        check: (value) => floatOf(value, 32),
        bytes: (value) => Buffer.from(Float32Array.of(value as number).buffer),
      }
    case 'Float64':
      return {
        check: (value) => floatOf(value, 64),
        bytes: (value) => Buffer.from(Float64Array.of(value as number).buffer),
      }
    case 'Decimal': {
      const type = { precision: Number(first), scale: Number(second) }
      const bits = 32 << [9, 18, 38, 76].findIndex((digits) => type.precision <= digits)
      return {
        check: (value) => formatDecimal(decimalOf(value, type), type.scale),
        bytes: (text) => integer(decimalOf(text, type), bits, true),
      }
    }
    case 'String':
      return {
        check: textOf,
        bytes: (text) => counted(Buffer.byteLength(text as string), [Buffer.from(text as string)]),
      }
    case 'FixedString':
      return {
        check(value) {
          if (Buffer.byteLength(textOf(value)) <= Number(first)) return textOf(value)
          throw misfit(value, `at most ${first} bytes`)
        },
        bytes: (text) => Buffer.concat([Buffer.from(text as string)], Number(first)),
      }
    case 'UUID':
      return { check: (value) => uuidOf(value) && value, bytes: (text) => uuidOf(text).swap64() }
    case 'IPv4':
      return {
        check(value) {
          if (typeof value === 'string' && isIPv4(value)) return value
          throw misfit(value, 'an IPv4 address')
        },
        bytes: (text) => Buffer.from(String(text).split('.').map(Number)).reverse(),
      }
    case 'Date':
    case 'Date32': {
      const wide = name === 'Date32'
      return {
        check: (value) =>
          formatDays(within(daysOf(value), wide ? wideDays : [0n, 2n ** 16n], value)),
        bytes: (text) => integer(daysOf(text), wide ? 32 : 16, wide),
      }
    }
    case 'DateTime':
      return timeCodec(32, 0, rules)
    case 'DateTime64':
      return timeCodec(64, Number(first), rules)
    case 'Enum8':
    case 'Enum16':
      return enumCodec(args, Number(name.slice(4)))
    case 'Tuple':
      return tupleCodec(args, rules)
    case 'Array': {
      const { check, bytes } = codecOf(first, rules)
      return {
        check: (value) => arrayOf(value).map(check),
        bytes: (items) => counted(arrayOf(items).length, arrayOf(items).map(bytes)),
      }
    }
    case 'Map': {
      const { check, bytes } = tupleCodec(args, rules)
      const entriesOf = (value: Json): Json[] =>
        (Object.entries(objectOf(value)) as Json[]).map(check)
      return {
        check(value) {
          const map = Object.fromEntries(entriesOf(value) as [string, Json][])
          if (Object.keys(map).length === Object.keys(value as object).length) return map
          throw misfit(value, 'a map with distinct keys')
        },
        bytes: (map) => counted(Object.keys(map as object).length, entriesOf(map).map(bytes)),
      }
    }
    default:
      if (rules.binary)
        throw new FatalError(`row_binary cannot write the type ${name}; use json_each_row`)
      return undefined
  }
}

/** A type that is not known here, such as `JSON`, is left to the server. */
export function codecOf(type: string, rules: Rules): Codec {
  const [, name = type, inner = ''] = /^(\w+)\((.*)\)$/s.exec(type) ?? []
  const args = argumentsOf(inner)
  if (name === 'LowCardinality' || name === 'SimpleAggregateFunction')
    return codecOf(args.at(-1) ?? '', rules)
  if (name === 'Nullable') {
    const { check, bytes } = codecOf(inner, rules)
    return {
      check: (value) => (value === null ? null : check(value)),
      bytes: (value) => (value === null ? yes : Buffer.concat([no, bytes(value)])),
    }
  }
  const codec = presentCodec(name, args, rules)
  if (!codec) return { check: (value) => value, bytes: () => no }
  return {
    ...codec,
    check(value) {
      if (value === null) throw new RejectedError('a value is required')
      return codec.check(value)
    },
  }
}
