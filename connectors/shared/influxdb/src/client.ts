import {
  type Context,
  HttpClient,
  type HttpRequest,
  type HttpResponse,
  isTransient,
  RejectedError,
  releasingOnError,
  retry,
  TransientError,
} from '@picomq/connector-sdk'
import type { SharedSettings } from './settings.js'

export interface Influx {
  /** Posts with retries. After too many failures in a row it fails at once, for a while. */
  post(request: Omit<HttpRequest, 'method'>): Promise<HttpResponse>
  close(): void
}

export function isTooWide({ message }: Error): boolean {
  return /query would .* parquet files/i.test(message)
}

export async function connectInflux(
  settings: SharedSettings & { timeout: number },
  { signal, checkOnly }: Context,
): Promise<Influx> {
  const { url, token, version, timeout: timeoutMs, retry_delay: delayMs } = settings
  const headers = { authorization: `${version === 'v2' ? 'Token' : 'Bearer'} ${token}` }
  const client = new HttpClient({ url, headers, timeoutMs, signal })
  const close = (): void => client.close()

  const attempts = checkOnly ? 1 : settings.max_open_retries + 1
  // On v2, `/health` would answer any token.
  const path = version === 'v2' ? '/api/v2/buckets?limit=1' : '/health'
  await releasingOnError(close, () =>
    retry({ attempts, delayMs, delayMsMax: settings.open_retry_max_delay }, signal, () =>
      client.request({ method: 'GET', path }),
    ),
  )

  const policy = {
    attempts: settings.max_retries + 1,
    delayMs,
    delayMsMax: settings.retry_max_delay,
  }
  let failures = 0
  let pausedUntilMs = 0
  return {
    async post(request) {
      const retryAfterMs = pausedUntilMs - performance.now()
      if (retryAfterMs > 0) {
        throw new TransientError(`InfluxDB is left alone after ${failures} failures`, {
          retryAfterMs,
        })
      }
      try {
        const send = (): Promise<HttpResponse> =>
          client.request({ ...request, method: 'POST' }).catch((cause) => {
            // Version 3 answers 500 to a query that is too wide, which waiting does not mend.
            throw isTooWide(cause) ? new RejectedError(cause.message, { cause }) : cause
          })
        const response = await retry(policy, signal, send)
        failures = 0
        return response
      } catch (error) {
        failures = isTransient(error) ? failures + 1 : 0
        if (failures >= settings.circuit_breaker_threshold) {
          pausedUntilMs = performance.now() + settings.circuit_breaker_cool_down
        }
        throw error
      }
    },
    close,
  }
}
