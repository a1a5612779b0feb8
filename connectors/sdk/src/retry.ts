import { setTimeout as sleep } from 'node:timers/promises'
import { isTransient, TransientError } from './errors.js'

export interface Backoff {
  readonly delayMs: number
  readonly delayMsMax: number
  /** 2 unless given. */
  readonly multiplier?: number
}

export interface RetryPolicy extends Backoff {
  /** Counts the first. */
  readonly attempts: number
}

/** The wait after `failures` failures in a row: from half of the growing delay to all of it. */
export function backoffMs(
  { delayMs, delayMsMax, multiplier = 2 }: Backoff,
  failures: number,
): number {
  const grown = delayMs * multiplier ** Math.min(failures - 1, 64)
  return Math.min(grown, delayMsMax) * (0.5 + Math.random() / 2)
}

/** Waits `ms`, or until `signal` aborts. Never throws. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  await sleep(ms, undefined, { signal }).catch(() => {})
}

/** Repeats `attempt` after transient errors. Once `signal` aborts, the next error is final. */
export async function retry<Result>(
  policy: RetryPolicy,
  signal: AbortSignal | undefined,
  attempt: () => Promise<Result>,
): Promise<Result> {
  for (let failures = 1; ; failures++) {
    try {
      return await attempt()
    } catch (error) {
      if (!isTransient(error) || failures >= policy.attempts) throw error
      const askedMs = error instanceof TransientError ? error.retryAfterMs : undefined
      await pause(Math.min(askedMs ?? backoffMs(policy, failures), policy.delayMsMax), signal)
      if (signal?.aborted) throw error
    }
  }
}

export interface RetrySettings {
  readonly max_retries: number
  readonly retry_delay: number
  readonly max_retry_delay: number
  readonly retry_backoff_multiplier?: number
}

export type Retrying = <Result>(attempt: () => Promise<Result>) => Promise<Result>

/** `retry`, bound to the settings that `setting.retry()` declares. */
export function retrying(settings: RetrySettings, signal: AbortSignal): Retrying {
  const policy = {
    attempts: settings.max_retries + 1,
    delayMs: settings.retry_delay,
    delayMsMax: settings.max_retry_delay,
    multiplier: settings.retry_backoff_multiplier,
  }
  return (attempt) => retry(policy, signal, attempt)
}
