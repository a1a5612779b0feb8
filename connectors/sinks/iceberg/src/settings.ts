import { matchingSettings } from '@picomq/connector-columns'
import { setting, z } from '@picomq/connector-sdk'

export const settings = z
  .object({
    tables: z
      .array(setting.template())
      .max(100)
      .describe('Existing tables, as `namespace.table`. Each gets every record'),
    catalog_type: setting.choice(['rest']).unwrap().describe('The kind of catalog'),
    uri: setting.url().describe('The catalog, without `/v1`'),
    warehouse: setting.text().describe('The warehouse to ask the catalog for'),
    prefix: setting.text().optional().describe('The path after `/v1`, if the catalog names none'),
    token: setting.secret().optional().describe('A bearer token for the catalog'),
    store_class: setting.choice(['s3']).unwrap().describe('The kind of store'),
    store_url: setting.url().describe('The S3 endpoint'),
    store_region: setting.text().describe('The S3 region'),
    store_access_key_id: setting.secret().optional().describe('Else the AWS credential chain'),
    store_secret_access_key: setting.secret().optional().describe('Set with the key id'),
    store_path_style_access: setting.flag(true).describe('Put the bucket in the path'),
    dynamic_routing: setting.flag(false).describe('Ignore `tables`: each record names its own'),
    dynamic_route_field: setting
      .text()
      .optional()
      .describe('The field that names the table. A missing or unknown name rejects the record'),
    timeout: setting.duration('30s').describe('For each request to the catalog'),
    keep_snapshots: z
      .int()
      .min(0)
      .default(100)
      .describe("The sink's own older snapshots are expired; 0 keeps all"),
    ...matchingSettings,
    ...setting.retry({ retries: 5, delay: '100ms', cap: '5s' }),
  })
  .superRefine(setting.together('store_access_key_id', 'store_secret_access_key'))
  .superRefine(({ dynamic_routing, dynamic_route_field, tables }, context) => {
    if (dynamic_routing && !dynamic_route_field) {
      const message = 'is required with dynamic_routing'
      context.addIssue({ code: 'custom', path: ['dynamic_route_field'], message })
    } else if (!dynamic_routing && tables.length === 0) {
      context.addIssue({ code: 'custom', path: ['tables'], message: 'must name a table' })
    }
  })

export type Settings = z.output<typeof settings>
