import {
  base64,
  headersOf,
  type Json,
  keyText,
  metadataOf,
  payloadBytes,
  type SinkBatch,
  type SinkRecord,
  stringifyJson,
  utf8,
} from '@picomq/connector-sdk'
import type { Settings } from './settings.js'

interface Framing {
  readonly contentType: string
  readonly recordsMax: number
  readonly open: string
  readonly between: string
  readonly close: string
}

const single = { recordsMax: 1, open: '', between: '', close: '' }
const many = { ...single, recordsMax: Infinity }

export const framings = {
  individual: { ...single, contentType: 'application/json' },
  raw: { ...single, contentType: 'application/octet-stream' },
  ndjson: { ...many, contentType: 'application/x-ndjson', between: '\n', close: '\n' },
  json_array: { ...many, contentType: 'application/json', open: '[', between: ',', close: ']' },
} satisfies Record<Settings['batch_mode'], Framing>

export function frame({ open, between, close }: Framing, entries: readonly Buffer[]): Buffer {
  const separator = Buffer.from(between)
  const parts = entries.flatMap((entry) => [separator, entry]).slice(1)
  return Buffer.concat([Buffer.from(open), ...parts, Buffer.from(close)])
}

export function entryOf(settings: Settings, batch: SinkBatch, record: SinkRecord): Buffer {
  if (settings.batch_mode === 'raw') return payloadBytes(record.payload, batch.schema)
  const payload: Json =
    record.payload instanceof Uint8Array
      ? { data: base64(record.payload), pico_payload_encoding: 'base64' }
      : record.payload
  if (!settings.include_metadata) return Buffer.from(stringifyJson(payload))

  const metadata = {
    ...metadataOf(batch, record),
    pico_key: settings.include_key ? keyText(record) : undefined,
    pico_headers: headersOf(
      record,
      (value) => utf8(value) ?? { data: base64(value), pico_header_encoding: 'base64' },
    ),
  }
  return Buffer.from(stringifyJson({ metadata, payload }))
}
