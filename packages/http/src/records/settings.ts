import { PicoError } from '@picomq/common'
import { picoHeaders } from '@picomq/protocol'
import type { Topic, TopicSettings } from '@picomq/server'
import type { Exchange, ResponseHeaders } from '../exchange/exchange.js'
import { decodePath } from '../exchange/target.js'
import { badValue, flag } from '../exchange/values.js'

export const settingNames = [
  'partitions',
  'ttl',
  'expiresAt',
  'retentionMs',
  'retentionBytes',
  'schema',
  'schemaValidate',
] as const

type Setting = (typeof settingNames)[number]

/** One protocol's header for each setting. */
export type SettingHeaders = Readonly<Record<Setting, string>>

/** A hundred years. */
const ttlSecondsMax = 100 * 365 * 86_400
const contentTypeLengthMax = 256
const contentTypePattern = /^[\w!#$%&'*+.^`|~-]+\/[\w!#$%&'*+.^`|~-]+\s*(;[ -~]*)?$/

/** The settings that a create gives. Those that it leaves out are absent. */
export function settingsOf(
  exchange: Exchange,
  names: SettingHeaders,
  parseTime: (label: string, text: string) => number,
): Partial<TopicSettings> {
  const parsed = <T>(name: string, parse: (label: string, text: string) => T): T | undefined => {
    const text = exchange.header(name)
    return text === undefined ? undefined : parse(name, text)
  }
  const ttlSeconds = exchange.numberHeader(names.ttl, { max: ttlSecondsMax })
  const settings = {
    contentType: parsed('content-type', contentType),
    partitions: exchange.numberHeader(names.partitions, { min: 1 }),
    ttlMs: ttlSeconds === undefined ? undefined : ttlSeconds * 1000,
    expiresAtMs: parsed(names.expiresAt, parseTime),
    retentionMs: exchange.numberHeader(names.retentionMs),
    retentionBytes: exchange.numberHeader(names.retentionBytes),
    schema: parsed(names.schema, (_label, text) => decodePath(text)),
    schemaValidate: parsed(names.schemaValidate, flag),
  } satisfies Record<
    Exclude<keyof TopicSettings, 'cleanupPolicy' | 'kafkaConfigs' | 'schemaEnvelope'>,
    unknown
  >
  if (settings.ttlMs !== undefined && settings.expiresAtMs !== undefined) {
    throw new PicoError('bad_request', `give ${names.ttl} or ${names.expiresAt}, not both`)
  }
  return Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined))
}

export function settingHeaders(topic: Topic, names: SettingHeaders): ResponseHeaders {
  const headers: ResponseHeaders = {
    'content-type': topic.contentType,
    'cache-control': 'no-store',
    [picoHeaders.topicId]: topic.id,
    [names.partitions]: topic.partitions,
  }
  if (topic.ttlMs !== null) headers[names.ttl] = Math.ceil(topic.ttlMs / 1000)
  if (topic.expiresAtMs !== null) {
    headers[names.expiresAt] = new Date(topic.expiresAtMs).toISOString()
  }
  if (topic.retentionMs !== null) headers[names.retentionMs] = topic.retentionMs
  if (topic.retentionBytes !== null) headers[names.retentionBytes] = topic.retentionBytes
  if (topic.schema !== null) {
    headers[names.schema] = encodeURI(topic.schema)
    headers[names.schemaValidate] = String(topic.schemaValidate)
  }
  return headers
}

function contentType(label: string, text: string): string {
  if (text.length <= contentTypeLengthMax && contentTypePattern.test(text)) return text
  throw badValue(label, text, `a type such as text/plain, of ${contentTypeLengthMax} bytes at most`)
}
