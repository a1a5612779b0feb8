import { setting, writeMode, z } from '@picomq/connector-sdk'

export const settings = z.object({
  connection_uri: setting
    .secret(
      z
        .string()
        .trim()
        .regex(/^mongodb(\+srv)?:\/\//, 'must start with mongodb:// or mongodb+srv://'),
    )
    .describe('Writes wait for the journal unless it sets a write concern'),
  database: setting.text().describe('The database'),
  collection: setting.template().describe('The collection'),
  write_mode: writeMode,
  auto_create_collection: setting.flag(false).describe('Create the collection if it is missing'),
  payload_format: setting
    .choice(['binary', 'json', 'string'], { text: 'string' })
    .describe('How `payload` is stored; `json` makes it a document'),
  batch_size: setting.count(100, 100_000).describe('Documents per request'),
  max_pool_size: z.int().min(1).optional().describe("Connections; the driver's default if absent"),
  include_metadata: setting.includeMetadata,
  include_key: setting.includeKey,
  ...setting.retry(),
})

export type Settings = z.output<typeof settings>
