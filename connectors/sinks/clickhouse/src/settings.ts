import { matchingSettings } from '@picomq/connector-columns'
import { setting, z } from '@picomq/connector-sdk'

export const settings = z.object({
  url: setting.url().describe('The HTTP interface'),
  table: setting.template().describe('An existing table'),
  database: setting.text().default('default').describe("The table's database"),
  username: setting.text().default('default').describe('The user'),
  password: setting.secret().optional().describe("The user's password"),
  insert_format: setting
    .choice(['json_each_row', 'row_binary', 'string'])
    .describe('How rows are sent. With `string`, each payload is one ready-made row'),
  string_format: setting
    .choice(['json_each_row', 'csv', 'tsv'])
    .describe('What the payloads are, with `string`'),
  timeout_seconds: setting.count(30, 86_400).describe('For each request'),
  ...matchingSettings,
  ...setting.retry(),
  retry_delay: z
    .preprocess(
      (input) => (typeof input === 'number' ? `${input}s` : input),
      setting.duration('1s'),
    )
    .prefault('1s')
    .meta({ kind: 'duration' })
    .describe('First wait between attempts. A number is seconds'),
})

export type Settings = z.output<typeof settings>
