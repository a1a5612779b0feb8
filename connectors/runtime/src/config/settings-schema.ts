import { setting, z } from '@picomq/connector-sdk'

export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(host)
}

function table<Fields extends z.ZodRawShape>(fields: Fields) {
  const schema = z.strictObject(fields)
  return schema.prefault({} as z.input<typeof schema>)
}

const optionalText = setting.text().optional()
const list = z.array(z.string()).default([])
const headers = setting.secret(z.record(z.string(), z.string())).optional()

const exporter = table({
  transport: setting.choice(['grpc', 'http']).describe('The OTLP transport'),
  endpoint: setting.url().optional().describe("The collector; OpenTelemetry's default if absent"),
})

const state = table({
  storage: setting.choice(['file', 'http']).describe('Where connectors keep their state'),
  path: setting.text().default('local_state').describe('With `file`: the folder'),
  http: table({
    url: setting.url().optional().describe('`/sink_<key>` or `/source_<key>` is added to its path'),
    request_headers: headers.describe('Sent with every request'),
    load_method: setting.choice(['get', 'post']).describe('A 404 means that there is no state yet'),
    save_method: setting
      .choice(['put', 'post', 'patch'])
      .describe('The body is the state, as JSON'),
    timeout: setting.duration('5s').describe('For each request'),
    retry: table({
      enabled: setting.flag(true).describe('Retry before a failure is reported'),
      max_attempts: setting.count(4, 1000).describe('Attempts per request'),
      initial_backoff: setting.duration('200ms').describe('First wait'),
      max_backoff: setting.duration('2s').describe('Longest wait'),
      backoff_multiplier: z.number().min(1).default(2).describe('How fast the wait grows'),
    }),
  }),
}).refine(({ storage, http }) => storage === 'file' || http.url !== undefined, {
  path: ['http', 'url'],
  error: 'is required when storage is "http"',
})

const http = table({
  enabled: setting.flag(true).describe('Serve the API'),
  address: z
    .string()
    .trim()
    .refine(
      (address) => /^(\[[^\]]+\]|[^:/]+):\d+$/.test(address) && URL.canParse(`http://${address}`),
      'must be host:port, such as "127.0.0.1:8081"',
    )
    .default('127.0.0.1:8081')
    .describe('Port 0 picks a free one'),
  api_key: setting.secret().optional().describe('Required in the `api-key` header'),
  insecure_allow_remote: setting
    .flag(false)
    .describe('Listen beyond loopback with no `api_key`, and serve `GET` to anybody'),
  metrics: table({
    enabled: setting.flag(false).describe('Serve Prometheus metrics'),
    endpoint: z
      .string()
      .regex(/^\/[\w./-]+$/, 'must be a path')
      .default('/metrics')
      .describe('Their path'),
  }),
  tls: table({
    enabled: setting.flag(false).describe('Serve HTTPS'),
    cert_file: z.string().optional().describe('The certificate chain, as PEM'),
    key_file: z.string().optional().describe('Its key, as PEM'),
  }).refine(
    (tls) => !tls.enabled || (tls.cert_file && tls.key_file),
    'needs cert_file and key_file',
  ),
  cors: table({
    enabled: setting.flag(false).describe('Let web pages call the API'),
    allowed_origins: list.describe('Origins, or `"*"`'),
    allowed_methods: list.describe('All if empty'),
    allowed_headers: list.describe('Any if empty'),
    exposed_headers: list.describe('Headers that pages may read'),
    allow_credentials: setting.flag(false).describe('Allow cookies'),
    allow_private_network: setting.flag(false).describe('Allow calls from public pages'),
  }),
}).refine(
  ({ enabled, address, api_key, insecure_allow_remote }) =>
    !enabled || api_key || insecure_allow_remote || isLoopback(address.replace(/:\d+$/, '')),
  {
    path: ['address'],
    error:
      'beyond loopback, anybody who can reach this machine could read every definition and error; ' +
      'set http.api_key, or http.insecure_allow_remote to accept that',
  },
)

export const settingsSchema = z.object({
  pico: table({
    url: setting.url().default('http://localhost:4437').describe("A node's HTTP address"),
    token: setting.secret().optional().describe('For a cluster that requires auth'),
    ca_file: optionalText.describe('Certificates to trust, as PEM'),
  }),
  connectors: table({
    config_type: setting.choice(['local', 'http']).describe('Where the definitions are'),
    config_dir: setting
      .text()
      .default('connectors')
      .describe('With `local`: a folder of `.toml` files'),
    base_url: setting.url().optional().describe('With `http`: the service that holds them'),
    request_headers: headers.describe('With `http`: sent with every request'),
  }).refine(({ config_type, base_url }) => config_type === 'local' || base_url !== undefined, {
    path: ['base_url'],
    error: 'is required when config_type is "http"',
  }),
  state,
  http,
  logging: table({
    format: setting.choice(['text', 'json']).describe('Logs go to standard error'),
    level: setting
      .choice(['info', 'debug', 'warn', 'error'], { trace: 'debug', warning: 'warn' })
      .describe('The least that is logged'),
  }),
  telemetry: table({
    enabled: setting
      .flag(false)
      .describe('Send logs, and a span for each stage of a batch, over OTLP'),
    service_name: setting.text().default('picomq-connectors').describe('The name they go under'),
    logs: exporter,
    traces: exporter,
  }),
})

export type Settings = z.output<typeof settingsSchema>
