import { setting, z } from '@picomq/connector-sdk'

const fileBytesMax = 256 * 1024 * 1024

export const settings = z
  .object({
    bucket: setting.text().describe('It must exist'),
    region: setting.text().describe('The region of the bucket'),
    prefix: z.string().optional().describe('Put before every key'),
    endpoint: setting.url().optional().describe('For a store other than AWS'),
    path_style: z.boolean().optional().describe('Name the bucket in the path; on with `endpoint`'),
    access_key_id: setting.secret().optional().describe('Without it, the AWS credential chain'),
    secret_access_key: setting.secret().optional().describe('Goes with `access_key_id`'),
    path_template: setting
      .template(['date', 'hour', 'partition', 'timestamp'])
      .default('{topic}/{date}/{hour}')
      .describe("Also takes `{partition}` and `{timestamp}`. Times are the first record's, in UTC"),
    file_rotation: setting.choice(['size', 'messages']).describe('What fills a file'),
    max_file_size: setting
      .size('8MiB')
      .refine((bytes) => bytes > 0 && bytes <= fileBytesMax, 'must be from 1 byte to 256MiB')
      .describe("With `size`: the records' own bytes in a file"),
    max_messages_per_file: z.int().min(1).optional().describe('With `messages`: records in a file'),
    max_file_age: setting.duration('60s').describe('Longest wait for a file to fill'),
    output_format: setting
      .choice(['json_lines', 'json_array', 'raw', 'parquet'], {
        jsonl: 'json_lines',
        jsonlines: 'json_lines',
      })
      .describe('`raw` joins the payloads with nothing between them'),
    compression: setting
      .choice(['none', 'gzip'])
      .describe('`gzip` adds `.gz`. In Parquet it takes the place of Snappy'),
    include_metadata: setting.includeMetadata,
    include_headers: z
      .boolean()
      .optional()
      .describe('Give every entry `headers`, or none. If absent, those that have any'),
    ...setting.retry(),
    max_attempts: z
      .int()
      .min(1)
      .max(1000)
      .optional()
      .describe('In place of `max_retries`: attempts, with the first'),
  })
  .superRefine(setting.together('access_key_id', 'secret_access_key'))
  .refine((all) => all.file_rotation === 'size' || all.max_messages_per_file !== undefined, {
    path: ['max_messages_per_file'],
    error: 'is required when file_rotation is "messages"',
  })

export type Settings = z.output<typeof settings>
