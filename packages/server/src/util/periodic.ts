import { type Clock, hasCode, type Logger, sleep } from '@picomq/common'

const repeatedWarningGapMs = 60_000

export interface Schedule {
  readonly clock: Clock
  readonly logger: Logger
  readonly signal: AbortSignal
}

/** Runs `round` until the signal aborts, with a pause after each. A failure is logged and survived. */
export async function runPeriodically(
  { clock, logger, signal }: Schedule,
  name: string,
  pauseMs: number,
  round: () => Promise<void>,
): Promise<void> {
  let warnedAtMs = Number.NEGATIVE_INFINITY
  while (!signal.aborted) {
    try {
      await round()
    } catch (error) {
      if (signal.aborted) return
      const quiet = clock.monotonic() - warnedAtMs < repeatedWarningGapMs
      if (!quiet) warnedAtMs = clock.monotonic()
      const level = quiet ? 'debug' : hasCode(error, 'internal') ? 'error' : 'warn'
      logger[level](`${name} failed, and will be tried again`, { error })
    }
    await sleep(clock, pauseMs, signal)
  }
}
