import { nanosOf } from '@picomq/connector-columns'
import { requiredByVersion, sharedSettings } from '@picomq/connector-influxdb'
import { setting, z } from '@picomq/connector-sdk'

export const time = z.string().refine((text) => {
  try {
    nanosOf(text)
    return true
  } catch {
    return false
  }
}, 'must be a time such as 2024-05-06T07:08:09Z')

export const settings = sharedSettings
  .extend({
    query: setting
      .text()
      .refine((text) => text.includes('$cursor'), 'must hold $cursor')
      .refine((text) => text.includes('$limit'), 'must hold $limit')
      .describe('Flux for `v2`, SQL for `v3`: up to `$limit` rows from `$cursor` on, oldest first'),
    cursor_field: setting.text().optional().describe('The time column: `_time`, or `time` on `v3`'),
    initial_offset: time.default('1970-01-01T00:00:00Z').describe('The first `$cursor`'),
    poll_interval: setting.duration('5s').describe('The wait after a batch that is not full'),
    lookback: setting.duration('1m').describe('How long after its time a point may be written'),
    stuck_batch_cap_factor: setting
      .count(10, 100)
      .describe('More rows at one time than this many batches is fatal'),
    payload_column: setting.text().optional().describe('A column that is the whole payload'),
    include_metadata: setting
      .flag(true)
      .describe('If off, `row` keeps `_time` and `_value`, and `v3` drops the time column'),
    timeout: setting.duration('10s').describe('For each request'),
  })
  .superRefine(requiredByVersion({ v2: ['org'], v3: ['db'] }))

export type Settings = z.output<typeof settings>

export function cursorField({ cursor_field, version }: Settings): string {
  return cursor_field ?? (version === 'v2' ? '_time' : 'time')
}
