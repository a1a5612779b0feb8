import {
  isJsonNumber,
  isJsonObject,
  type Json,
  payloadJson,
  setting,
  z,
} from '@picomq/connector-sdk'
import { regexSchema } from '../topics/names.js'
import { redacting } from './redact.js'
import { dropped, jsonValue, transformSettings, transformType, valueAt } from './transform.js'

type Test = (value: Json | undefined) => boolean

/** JavaScript compares a `bigint` with a `number` exactly. */
function magnitude(value: unknown): number | bigint {
  if (!isJsonNumber(value)) return Number.NaN
  return /^-?\d{16,400}$/.test(String(value)) ? BigInt(String(value)) : Number(String(value))
}

function equal(a: unknown, b: unknown): boolean {
  if (isJsonNumber(a) || isJsonNumber(b))
    return magnitude(a) <= magnitude(b) && magnitude(a) >= magnitude(b)
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return a === b
  const [left, right] = [new Map(Object.entries(a)), Object.entries(b)]
  const alike = Array.isArray(a) === Array.isArray(b) && left.size === right.length
  return alike && right.every(([name, item]) => equal(left.get(name), item))
}

function rule<Argument>(
  argument: z.ZodType<Argument>,
  test: (value: unknown, argument: Argument) => boolean,
) {
  return argument
    .transform(
      (given): Test =>
        (value) =>
          test(value, given),
    )
    .optional()
}

function textRule(test: (text: string, argument: string) => boolean) {
  return rule(z.string(), (value, argument) => typeof value === 'string' && test(value, argument))
}

/** A table with just one of `rules`, read as that rule's test. */
function oneOf(rules: Record<string, z.ZodOptional<z.ZodType<Test>>>) {
  return z
    .strictObject(rules)
    .refine(
      (given) => Object.keys(given).length === 1,
      `must have one of ${Object.keys(rules).join(', ')}`,
    )
    .transform((given) => Object.values(given)[0] as Test)
}

const bound = z.union([z.number(), z.bigint()])
const contains = textRule((text, part) => text.includes(part))
const regex = rule(
  regexSchema.transform((source) => new RegExp(source)),
  (value, expression) => typeof value === 'string' && expression.test(value),
)
const isKind = (test: (value: unknown) => boolean) =>
  rule(z.boolean(), (value, wanted) => test(value) === wanted)

const keyPattern = oneOf({
  exact: textRule((text, whole) => text === whole),
  starts_with: textRule((text, start) => text.startsWith(start)),
  ends_with: textRule((text, end) => text.endsWith(end)),
  contains,
  regex,
})

const valuePattern = z.preprocess(
  (given) => (typeof given === 'string' ? { [given]: true } : given),
  oneOf({
    equals: rule(jsonValue, equal),
    contains,
    regex,
    greater_than: rule(bound, (value, low) => magnitude(value) > low),
    less_than: rule(bound, (value, high) => magnitude(value) < high),
    between: rule(
      z.tuple([bound, bound]),
      (value, [low, high]) => magnitude(value) >= low && magnitude(value) <= high,
    ),
    is_null: isKind((value) => value === null),
    is_not_null: isKind((value) => value !== null),
    is_string: isKind((value) => typeof value === 'string'),
    is_number: isKind(isJsonNumber),
    is_boolean: isKind((value) => typeof value === 'boolean'),
    is_object: isKind(isJsonObject),
    is_array: isKind(Array.isArray),
  }),
)

export const filterFields = transformType({
  settings: transformSettings({
    keep_fields: z.array(z.string()).default([]),
    include_matching: setting.flag(true),
    patterns: z
      .array(
        z.strictObject({
          key_pattern: keyPattern.optional(),
          value_pattern: valuePattern.optional(),
        }),
      )
      .default([]),
  }),
  build({ keep_fields, include_matching, patterns }) {
    const matches = (key: string, value: Json | undefined): boolean =>
      patterns.some(
        (each) => (each.key_pattern?.(key) ?? true) && (each.value_pattern?.(value) ?? true),
      )
    const stays = ([key, value]: [string, Json | undefined]): boolean =>
      keep_fields.includes(key) || matches(key, value) === include_matching
    const filtered = (value: Json): Json => {
      if (Array.isArray(value)) return value.map(filtered)
      return isJsonObject(value) ? Object.fromEntries(Object.entries(value).filter(stays)) : value
    }
    return redacting(filtered)
  },
})

export const dropRecords = transformType({
  settings: transformSettings({
    when: z.array(z.strictObject({ path: setting.text(), value_pattern: valuePattern })).min(1),
    keep_matching: setting.flag(false),
  }),
  build: ({ when, keep_matching }) => ({
    schemaAfter: (schema) => schema,
    apply(payload, schema) {
      const value = payloadJson(payload, schema)
      const matches = when.every(({ path, value_pattern: test }) =>
        test(valueAt(value, path) ?? null),
      )
      return matches === keep_matching ? payload : dropped
    },
  }),
})
