import { validateHeaderName, validateHeaderValue } from 'node:http'
import { setting, z } from '@picomq/connector-sdk'

const methods = ['POST', 'GET', 'HEAD', 'PUT', 'PATCH', 'DELETE'] as const

function hasFixedOrigin(url: string): boolean {
  return /^https?:\/\/[^/?#{}\\]+([/?][^#]*)?$/i.test(url) && URL.canParse(url)
}

function canBeSent(headers: Record<string, string>): boolean {
  try {
    for (const [name, value] of Object.entries(headers)) {
      validateHeaderName(name)
      validateHeaderValue(name, value)
    }
    return true
  } catch {
    return false
  }
}

export const settings = z.object({
  url: setting
    .template()
    .refine(hasFixedOrigin, 'must be an http(s) URL, with placeholders only in its path and query')
    .meta({ secret: true })
    .describe('Where to send. Messages show only its origin'),
  method: setting.choice(methods).describe('The request method'),
  headers: setting
    .secret(z.record(z.string(), z.string()).refine(canBeSent, 'has a character that HTTP forbids'))
    .optional()
    .describe('Sent with every request'),
  batch_mode: setting
    .choice(['individual', 'ndjson', 'json_array', 'raw'])
    .describe("A request per record, or per batch; `raw` sends one record's own bytes"),
  timeout: setting.duration('30s').describe('For each request'),
  max_payload_size_bytes: setting
    .size(10_485_760)
    .describe('Larger bodies are split, and a larger record is rejected; 0 is no limit'),
  success_status_codes: z
    .array(z.int().min(200).max(599))
    .min(1)
    .default([200, 201, 202, 204])
    .describe('The answers that mean stored'),
  health_check_enabled: setting.flag(false).describe('Require a success from the URL at start'),
  health_check_method: setting
    .choice(methods)
    .prefault('HEAD')
    .describe('The method of that check'),
  max_connections: setting.count(10, 1000).describe('Requests at once; a partition uses one'),
  tls_danger_accept_invalid_certs: setting.flag(false).describe('Skip the certificate check'),
  include_metadata: setting.includeMetadata,
  include_key: setting.includeKey,
  ...setting.retry(),
  retry_backoff_multiplier: z.number().min(1).default(2).describe('How fast the wait grows'),
})

export type Settings = z.output<typeof settings>
