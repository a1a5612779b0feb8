import { matchingSettings } from '@picomq/connector-columns'
import { setting, z } from '@picomq/connector-sdk'

const backends: Record<string, 's3' | 'azure' | 'gcs' | 'file'> = {
  file: 'file',
  s3: 's3',
  s3a: 's3',
  az: 'azure',
  gs: 'gcs',
}

export function backendOf(uri: string): (typeof backends)[string] | undefined {
  return backends[/^(file|s3a?|az|gs):\/\/./i.exec(uri)?.[1]?.toLowerCase() ?? '']
}

const needed = {
  file: [],
  s3: ['aws_s3_region'],
  azure: ['azure_storage_account_name', 'azure_container_name'],
  gcs: ['gcs_service_account_key'],
} as const

const secret = (about: string) => setting.secret().optional().describe(about)
const text = (about: string) => setting.text().optional().describe(about)

export const settings = z
  .object({
    table_uri: setting
      .template()
      .describe('An existing table: `file://`, `s3://`, `az://`, `gs://`'),
    storage_backend_type: setting
      .choice(['s3', 'azure', 'gcs'])
      .unwrap()
      .optional()
      .describe('If set, it must agree with `table_uri`'),
    aws_s3_access_key: secret('Else the AWS credential chain'),
    aws_s3_secret_key: secret('Set with the access key'),
    aws_s3_region: text('Required for S3'),
    aws_s3_endpoint_url: setting.url().optional().describe('A store that honours `If-None-Match`'),
    aws_s3_allow_http: setting.flag(false).describe('Allow an endpoint without TLS'),
    azure_storage_account_name: text('Required for Azure'),
    azure_container_name: text('Required for Azure: the container in `table_uri`'),
    azure_storage_account_key: secret('Azure needs this or a SAS token'),
    azure_storage_sas_token: secret('It must allow read, create and write'),
    gcs_service_account_key: secret("Required for GCS: the key file's JSON"),
    ...matchingSettings,
    ...setting.retry({ retries: 5, delay: '100ms', cap: '5s' }),
  })
  .superRefine(setting.together('aws_s3_access_key', 'aws_s3_secret_key'))
  .superRefine((given, context) => {
    const fault = (key: string, message: string): void =>
      context.addIssue({ code: 'custom', path: [key], message })
    const backend = backendOf(given.table_uri)
    if (!backend) return fault('table_uri', 'must start with file://, s3://, az:// or gs://')
    if ((given.storage_backend_type ?? backend) !== backend) {
      fault('storage_backend_type', `does not agree with ${given.table_uri}`)
    }
    for (const key of needed[backend]) if (!given[key]) fault(key, `is required for ${backend}`)
    if (/^http:/i.test(given.aws_s3_endpoint_url ?? '') && !given.aws_s3_allow_http) {
      fault('aws_s3_allow_http', 'must be true for an http:// endpoint')
    }
    if (
      backend === 'azure' &&
      !given.azure_storage_account_key === !given.azure_storage_sas_token
    ) {
      fault('azure_storage_account_key', 'set either this or azure_storage_sas_token')
    }
  })

export type Settings = z.output<typeof settings>
