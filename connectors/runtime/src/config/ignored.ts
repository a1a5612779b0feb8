import { isJsonObject } from '@picomq/connector-sdk'
import type { Table } from './files.js'

/** Keys that files written for the Rust PicoMQ's connectors have, and that mean nothing here. */
const ignored = [
  'kafka',
  'properties',
  'replication_factor',
  'plugin_config_format',
  'verbose',
  'benchmark',
]

/** A copy without those keys, at the top or in `[[topics]]`. */
export function withoutIgnored(table: Table, onIgnored: (key: string) => void): Table {
  const kept = { ...table }
  for (const key of ignored.filter((each) => each in table)) {
    onIgnored(key)
    delete kept[key]
  }
  if (Array.isArray(kept.topics)) {
    kept.topics = kept.topics.map((block) =>
      isJsonObject(block) ? withoutIgnored(block, (key) => onIgnored(`topics.${key}`)) : block,
    )
  }
  return kept
}
