import { elasticsearchSettings, setting, z } from '@picomq/connector-sdk'

export const settings = z.object({
  ...elasticsearchSettings,
  index: setting.text().describe('An index, an alias or a pattern'),
  timestamp_field: setting
    .text()
    .default('@timestamp')
    .describe(
      'A date, or milliseconds since 1970. A document without it is reported, and not read',
    ),
  query: setting.jsonObject().optional().describe('Which documents to read; all if absent'),
  polling_interval: setting.duration('10s').describe('The wait after a batch that is not full'),
  batch_size: setting.count(100, 10_000).describe('Documents per search'),
  lag: setting.duration('5s').describe('Newer documents wait, so that most come in order'),
  lookback: setting.duration('2m').describe('How long after its time a document may be indexed'),
  scroll_timeout: z.unknown().optional().describe('Ignored, with a warning'),
  state: z.unknown().optional().describe('Ignored, with a warning'),
})

export type Settings = z.output<typeof settings>
