import { setImmediate as nextTurn } from 'node:timers/promises'
import type { Steps } from '@picomq/protocol'

/** Runs the steps with a turn of the event loop between them. One step alone gives no promise. */
export function inTurns<Result>(steps: Steps<Result>): Result | Promise<Result> {
  const first = steps.next()
  return first.done ? first.value : finish(steps)
}

async function finish<Result>(steps: Steps<Result>): Promise<Result> {
  for (;;) {
    await nextTurn()
    const step = steps.next()
    if (step.done) return step.value
  }
}
