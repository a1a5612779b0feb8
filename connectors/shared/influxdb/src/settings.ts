import { setting, z } from '@picomq/connector-sdk'

export const sharedSettings = z.object({
  url: setting.url().describe('The server'),
  token: setting.secret().describe('An API token'),
  version: setting.choice(['v2', 'v3']).describe('Which API the server speaks'),
  org: setting.text().optional().describe('Required for `v2`'),
  db: setting.text().optional().describe('Required for `v3`'),
  payload_format: setting
    .choice(['json', 'text', 'base64'], { utf8: 'text', raw: 'base64' })
    .describe('How InfluxDB holds a payload'),
  batch_size: setting.count(500, 100_000).describe('Points per request'),
  max_retries: setting.retry().max_retries,
  retry_delay: setting.retry().retry_delay,
  retry_max_delay: setting.duration('5s').describe('Longest wait between attempts'),
  max_open_retries: z
    .int()
    .min(0)
    .max(1000)
    .default(10)
    .describe('Attempts after the first, at start'),
  open_retry_max_delay: setting.duration('60s').describe('Longest wait between those'),
  circuit_breaker_threshold: setting.count(5).describe('Failures in a row that start a pause'),
  circuit_breaker_cool_down: setting.duration('30s').describe('How long that pause is'),
})

export type SharedSettings = z.output<typeof sharedSettings>

/** For `.superRefine`: the keys that each version needs. */
export function requiredByVersion(keys: Record<SharedSettings['version'], string[]>) {
  return (settings: SharedSettings, context: z.RefinementCtx): void => {
    const message = `is required for ${settings.version}`
    for (const key of keys[settings.version].filter((name) => !Reflect.get(settings, name))) {
      context.addIssue({ code: 'custom', path: [key], message })
    }
  }
}
