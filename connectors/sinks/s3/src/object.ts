import {
  base64,
  headersOf,
  pathSafe,
  payloadBytes,
  renderTemplate,
  type SinkBatch,
  type SinkRecord,
  stringifyJson,
} from '@picomq/connector-sdk'
import type { Settings } from './settings.js'

export const formats = {
  json_lines: { extension: 'jsonl', contentType: 'application/x-ndjson' },
  json_array: { extension: 'json', contentType: 'application/json' },
  raw: { extension: 'bin', contentType: 'application/octet-stream' },
} satisfies Record<Settings['output_format'], object>

/** A Kafka producer may give a time that is no date. */
function timeOf(timestamp: number): string {
  return new Date(timestamp).toJSON() ?? new Date(0).toJSON()
}

/** Whether another topic can have the same path. One without a dotted name is rewritten, from `_` on. */
export function mayShareKeys({ path_template }: Settings, topic: string): boolean {
  return !path_template.includes('{topic}') || pathSafe(topic).startsWith('_')
}

/** Follows from the batch alone, so that a replay writes the same object. */
export function keyOf(settings: Settings, batch: SinkBatch, suffix = ''): string {
  const { topic, partition, records } = batch
  const [first, last] = [records[0], records.at(-1)] as [SinkRecord, SinkRecord]
  const [date = '', time = ''] = timeOf(first.timestamp).split('T')
  const path = renderTemplate(settings.path_template, topic, {
    escape: pathSafe,
    values: {
      date,
      hour: time.slice(0, 2),
      partition: `${partition}`,
      timestamp: `${first.timestamp}`,
    },
  })
  const range = [first, last].map(({ offset }) => `${offset}`.padStart(20, '0')).join('-')
  const name = `${`${partition}`.padStart(5, '0')}-${range}${suffix}.${formats[settings.output_format].extension}`
  return `${settings.prefix ?? ''}/${path}/${name}`.split('/').filter(Boolean).join('/')
}

export function bodyOf(
  settings: Settings,
  { topic, partition, schema, records }: SinkBatch,
): Buffer {
  if (settings.output_format === 'raw') {
    return Buffer.concat(records.map(({ payload }) => payloadBytes(payload, schema)))
  }
  const entries = records.map((record) => {
    const { offset, timestamp, key, payload } = record
    return stringifyJson({
      ...(settings.include_metadata && {
        offset,
        timestamp: timeOf(timestamp),
        topic,
        partition,
        key: key && base64(key),
      }),
      headers:
        settings.include_headers === false
          ? undefined
          : (headersOf(record) ?? (settings.include_headers && {})),
      payload: payload instanceof Uint8Array ? base64(payload) : payload,
    })
  })
  const asArray = settings.output_format === 'json_array'
  return Buffer.from(asArray ? `[${entries.join(',')}]` : `${entries.join('\n')}\n`)
}
