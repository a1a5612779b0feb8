import { connectionString } from '@picomq/connector-postgres'
import { setting, z } from '@picomq/connector-sdk'

/** `COPY` takes no parameters, so what goes in its strings has neither quotes nor backslashes. */
const plain = z.string().regex(/^[\w+=,.@:/-]*$/, 'must be of A-Za-z0-9 and _+=,.@:/-')

export const settings = z
  .object({
    connection_string: connectionString().describe('The cluster'),
    target_table: setting.template().describe('One identifier. A missing table is created'),
    aws_iam_role: plain.min(1).describe('The ARN of the role that `COPY` reads with, or `default`'),
    s3_bucket: plain.min(1).describe("Where files are staged, in the cluster's region"),
    s3_prefix: plain.describe('The folder in that bucket'),
    aws_region: setting.text().describe("The bucket's region"),
    s3_endpoint: setting.url().optional().describe('Another S3 endpoint'),
    aws_access_key_id: setting.secret().optional().describe('Else the AWS credential chain'),
    aws_secret_access_key: setting.secret().optional().describe('Set with the key id'),
    payload_format: setting
      .choice(['varbyte', 'text', 'json'])
      .describe('`VARBYTE` of up to 1,024,000 bytes, else `VARCHAR` of up to 65,535'),
    batch_size: setting.count(100_000).describe('Rows per `COPY`'),
    max_connections: setting.count(5, 500).describe('The size of the pool'),
    archive: setting.flag(false).describe('Keep loaded files in `<s3_prefix>/archive/messages/`'),
    include_metadata: setting.includeMetadata,
    include_key: setting.includeKey,
    ...setting.retry(),
  })
  .superRefine(setting.together('aws_access_key_id', 'aws_secret_access_key'))

export type Settings = z.output<typeof settings>
