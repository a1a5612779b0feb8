import {
  isJsonNumber,
  isJsonObject,
  type Payload,
  RejectedError,
  type SinkRecord,
  setting,
  utf8,
  z,
} from '@picomq/connector-sdk'
import { topicNameOf } from '@picomq/protocol'
import { bucketOf, topicSchema } from '../topics/names.js'

const nameLengthMax = 249
const needs = {
  static: 'name',
  field: 'path',
  header: 'header',
  key: undefined,
  hash: 'buckets',
} as const

export const routeTableSchema = z
  .strictObject({
    strategy: setting
      .choice(['static', 'field', 'header', 'key', 'hash'])
      .describe('Where the value comes from'),
    name: topicSchema.optional().describe('With `static`: the topic'),
    path: setting.text().optional().describe('With `field` or `hash`: such as `items.0.sku`'),
    header: setting.text().optional().describe("With `header` or `hash`: the header's name"),
    buckets: z
      .int()
      .min(1)
      .optional()
      .describe('With `hash`: of the path, the header or else the key'),
    template: setting
      .text()
      .includes('{value}', { error: 'must hold {value}' })
      .default('{value}')
      .describe("The topic's name"),
    fallback: topicSchema
      .optional()
      .describe('For a record with no usable value; else it is rejected'),
  })
  .superRefine((route, context) => {
    const needed = needs[route.strategy]
    if (needed === undefined || route[needed] !== undefined) return
    context.addIssue({
      code: 'custom',
      path: [needed],
      message: `is required for "${route.strategy}"`,
    })
  })

export const routeSchema = z
  .preprocess((given) => (typeof given === 'string' ? { name: given } : given), routeTableSchema)
  .meta({ kind: 'string or table' })

export type Route = z.output<typeof routeTableSchema>

type Keyed = Pick<SinkRecord, 'key' | 'headers'>

function fieldAt(payload: Payload, path: string): Uint8Array | undefined {
  let value: unknown = payload
  for (const step of path.split('.')) {
    const has = Array.isArray(value)
      ? /^\d+$/.test(step)
      : isJsonObject(value) && Object.hasOwn(value, step)
    value = has ? (value as Record<string, unknown>)[step] : undefined
  }
  const usable = typeof value === 'string' || typeof value === 'boolean' || isJsonNumber(value)
  return usable ? Buffer.from(String(value)) : undefined
}

function routedValue(route: Route, record: Keyed, payload: Payload): string | undefined {
  const { strategy, path, header, buckets = 1 } = route
  const uses = (kind: Route['strategy']): boolean => strategy === kind || strategy === 'hash'
  let bytes: Uint8Array | null | undefined = record.key
  if (path !== undefined && uses('field')) bytes = fieldAt(payload, path)
  else if (header !== undefined && uses('header')) {
    bytes = record.headers.findLast(({ name }) => name === header)?.value
  }
  if (!bytes) return undefined
  return strategy === 'hash' ? String(bucketOf(bytes, buckets)) : utf8(bytes)?.trim()
}

/** The HTTP name of the record's topic. `payload` is its body before encoding. */
export function topicFor(route: Route, record: Keyed, payload: Payload): string {
  if (route.strategy === 'static') return route.name as string
  const value = routedValue(route, record, payload)
  const template = route.template.trim().replace(/^\//, '').replaceAll('/', '.')
  const dotted = template
    .replaceAll('{value}', () => value?.slice(0, 2 * nameLengthMax) ?? '')
    .replace(/[^A-Za-z0-9._-]/gu, '_')
    .slice(0, nameLengthMax)
  const topic = (value ? topicNameOf(dotted) : undefined) ?? route.fallback
  if (topic !== undefined) return topic
  const wanted = route.path ?? route.header ?? 'key'
  throw new RejectedError(
    value ? `"${dotted}" is no topic name` : `it has no ${wanted} to route by`,
  )
}
