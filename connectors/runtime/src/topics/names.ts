import { z } from '@picomq/connector-sdk'
import { kafkaNameOf, nameFault, topicNameOf } from '@picomq/protocol'
import murmurhash from 'murmurhash'

/** Takes `orders.eu` or `/orders/eu`, and gives the second. */
export const topicSchema = z
  .string()
  .trim()
  .transform((given, context) => {
    const name = given.startsWith('/') ? given : topicNameOf(given)
    const fault = name === undefined ? 'write it like "orders.eu" or "/orders/eu"' : nameFault(name)
    if (fault)
      context.addIssue({ code: 'custom', message: `"${given}" is no topic name: ${fault}` })
    return name ?? z.NEVER
  })

/** The name that sinks and people see. */
export function shownName(name: string): string {
  return kafkaNameOf(name) ?? name
}

/** The bucket that Kafka's own partitioner picks for a key. */
export function bucketOf(key: Uint8Array, buckets: number): number {
  return (murmurhash.v2(key, 0x9747b28c) & 0x7fffffff) % buckets
}

export const regexSchema = z.string().refine((source) => {
  try {
    return new RegExp(source)
  } catch {
    return false
  }
}, 'must be a JavaScript regular expression')

export interface Pattern {
  /** What the HTTP name of every match starts with. */
  readonly prefix: string
  matches(name: string): boolean
}

export function patternOf(source: string): Pattern {
  const expression = new RegExp(`^(?:${source})`)
  // A character before `?`, `*` or `{` may be absent, and so may anything before a `|`.
  const literal = source.includes('|')
    ? ''
    : /^\^?((?:(?:[\w-]|\\[.-])(?![?*{]))*)/.exec(source)?.[1]
  return {
    prefix: `/${literal?.replaceAll('\\', '').replaceAll('.', '/')}`,
    matches(name) {
      const dotted = kafkaNameOf(name)
      return dotted !== undefined && expression.test(dotted)
    },
  }
}

export const patternSchema = regexSchema
  .refine((source) => !/^\^?\//.test(source), 'matches dotted names, such as "orders\\..*"')
  .transform(patternOf)
