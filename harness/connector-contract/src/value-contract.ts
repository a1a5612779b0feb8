// Sends awkward values to columns of each type, and finds each one stored exactly or rejected.
import { isJsonNumber, type Json, parseJson, type Sink, stringifyJson } from '@picomq/connector-sdk'
import fc from 'fast-check'
import { expect } from 'vitest'
import { batchOf } from './driving.js'

/** `decimal` has two decimals, and `any` is a field of a document. */
export type ValueKind =
  'integer' | 'float' | 'double' | 'decimal' | 'text' | 'boolean' | 'date' | 'time' | 'any'

const others = [
  'null',
  'true',
  '""',
  '"abc"',
  '"é😀"',
  '"a\\u0000b"',
  '"\\ud800"',
  '[]',
  '[1]',
  '{"a":1}',
]
const limits = [7, 8, 15, 16, 24, 31, 32, 53, 63, 64].flatMap((bits) =>
  [-1n, 0n, 1n].flatMap((step) =>
    [2n ** BigInt(bits) + step, step - 2n ** BigInt(bits)].map(String),
  ),
)
const fractions =
  `0 -1 1.0 1e3 "12" 0.99 5.5 "0.5" 0.001 1.005 9999999.99 10000000 0.1234567890123456789
  1e39 1e308 1e309 1e-50 1e-400 123456789012345678901234567890123456789`.split(/\s+/)

const numbers = fc.oneof(
  fc.constantFrom(...limits),
  fc.constantFrom(...fractions),
  fc.double({ noNaN: true, noDefaultInfinity: true, min: 1e-9, max: 1e9 }).map(String),
)

/** JSON text, and for a time the nanoseconds that its sender meant. */
type Sent = { readonly json: string; readonly nanos?: bigint }

const instants: fc.Arbitrary<Sent> = fc.oneof(
  fc
    .tuple(
      fc.integer({ min: 11_000, max: 24_000 }),
      fc.constantFrom(0, 25_689),
      fc.constantFrom(0, 3, 6, 9),
    )
    .map(([day, second, decimals]) => {
      const seconds = BigInt(day * 86_400 + second)
      return { json: String(seconds * 10n ** BigInt(decimals)), nanos: seconds * 10n ** 9n }
    }),
  fc
    .tuple(
      fc.constantFrom(
        '0001-01-01',
        '1899-12-31',
        '1965-03-04',
        '1970-01-01',
        '2024-02-29',
        '2023-02-29',
        '2106-02-08',
        '2149-06-07',
        '2300-01-01',
        '9999-12-31',
      ),
      fc.constantFrom(
        '',
        'T00:00:00Z',
        ' 07:08:09',
        'T07:08:09+02:00',
        'T07:08:09.123Z',
        'T07:08:09.123456Z',
        'T07:08:09.123456789Z',
      ),
    )
    .map(([date, time]) => ({ json: `"${date}${time}"`, nanos: nanosIn(date + time) })),
)

const plain: Record<ValueKind, Sent> = {
  integer: { json: '7' },
  float: { json: '0.1' },
  double: { json: '0.1' },
  decimal: { json: '0.99' },
  text: { json: '"a"' },
  boolean: { json: 'false' },
  date: { json: '"2024-02-29"', nanos: nanosIn('2024-02-29') },
  time: { json: '"2024-02-29T07:08:09Z"', nanos: nanosIn('2024-02-29T07:08:09Z') },
  any: { json: '[0.99]' },
}

function nanosIn(text: string): bigint | undefined {
  const [, date, time = '00:00:00', fraction = '', zone = 'Z'] =
    /^(\d{4}-\d\d-\d\d)(?:.([\d:]{8})(?:\.(\d+))?(.+)?)?$/.exec(text) ?? []
  const ms = Date.parse(`${date}T${time}${zone}`)
  if (Number.isNaN(ms) || new Date(`${date}`).toISOString().slice(0, 10) !== date) return undefined
  return BigInt(ms) * 1_000_000n + BigInt(fraction.padEnd(9, '0'))
}

/** One spelling for each number. */
function canonical(text: string): string {
  const [, sign, whole, fraction = '', exponent = 0] =
    /^(-?)(\d+)(?:\.(\d+))?(?:e(.+))?$/i.exec(text) ?? []
  if (whole === undefined) return `not a number: ${text}`
  const digits = (whole + fraction).replace(/^0+/, '')
  const power = Number(exponent) - fraction.length + digits.length
  return digits ? `${sign}0.${digits.replace(/0+$/, '')}e${power}` : '0'
}

function isExact(kind: ValueKind, { json, nanos }: Sent, stored: unknown): boolean {
  const sent = parseJson(json)
  if (sent === null || stored === null || stored === undefined) return sent === (stored ?? null)
  const [wanted, found] = [sent, stored].map((each) =>
    typeof each === 'string' ? each : stringifyJson(each as Json),
  ) as [string, string]
  if (kind !== 'date' && kind !== 'time' && kind !== 'any' && found === wanted) return true
  switch (kind) {
    case 'date':
    case 'time':
      return nanos !== undefined && nanosIn(found) === nanos
    case 'boolean':
      return typeof sent === 'boolean' && found.toLowerCase() === wanted
    case 'text':
      return false
    case 'any':
      if (isJsonNumber(sent))
        return canonical(found) === canonical(wanted) || isExact('double', { json }, stored)
      return typeof sent === typeof stored && found === wanted
    case 'float':
    case 'double': {
      const float = kind === 'float' ? Math.fround(Number(found)) : Number(found)
      const digits = canonical(wanted).replace(/^-?0\.|e.*/g, '').length
      return canonical(float.toPrecision(digits)) === canonical(wanted)
    }
    default:
      return canonical(found) === canonical(wanted)
  }
}

export interface ValueTarget {
  /** Its table has an integer `n`, and the columns, which take nulls unless all are `required`. */
  readonly sink: Sink
  readonly columns: Readonly<Record<string, ValueKind>>
  /** Every record gets a plain value for each column but the one under test. */
  readonly required?: boolean
  /** Whether fields that differ from a column only in letter case are sent too. */
  readonly letterCase?: boolean
  /** Every stored row, read without the sink's help. Values may be text. Times are in UTC. */
  read(): Promise<readonly Record<string, unknown>[]>
}

export async function expectExactOrRejected(target: ValueTarget, count = 600): Promise<void> {
  const columns = Object.entries(target.columns)
  const cases = fc.constantFrom(...columns).chain(([name, kind]) =>
    fc.record({
      name: fc.constant(name),
      field: fc.constantFrom(name, name, target.letterCase ? name.toUpperCase() : name),
      sent: fc.oneof(
        { weight: 1, arbitrary: fc.constantFrom(...others).map((json): Sent => ({ json })) },
        {
          weight: 4,
          arbitrary:
            kind === 'date' || kind === 'time' ? instants : numbers.map((json): Sent => ({ json })),
        },
      ),
    }),
  )
  const all = [
    ...columns.map(([name, kind]) => ({ name, field: name, sent: plain[kind] })),
    ...fc.sample(cases, { seed: 18, numRuns: count }),
  ]
  const payloads = all.map(({ name, field, sent }, n) => {
    const rest = columns.filter(([other]) => target.required && other !== name)
    const fields = [
      `"n":${n}`,
      `"${field}":${sent.json}`,
      ...rest.map(([other, kind]) => `"${other}":${plain[kind].json}`),
    ]
    return parseJson(`{${fields}}`)
  })

  const rejections = await target.sink.write(batchOf(payloads))
  const rejected = new Set(rejections.map(({ offset }) => Number(offset)))
  const read = await target.read()
  const stored = new Map(read.map((row) => [Number(String(row.n)), row]))
  const faults = all.flatMap(({ name, field, sent }, n) => {
    const row = stored.get(n)
    const sound = rejected.has(n)
      ? !row && n >= columns.length
      : row && isExact(target.columns[name] as ValueKind, sent, row[name])
    return sound
      ? []
      : [`${field}: ${sent.json} gave ${row ? stringifyJson(row[name] as Json) : 'no row'}`]
  })
  expect([...new Set(faults)]).toEqual([])
  expect(read.length + rejected.size).toBe(all.length)
}
