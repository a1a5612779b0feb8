import { type Account, type MemoryBudget, PicoError } from '@picomq/common'
import type { Engine } from '@picomq/s3stream'

/** Refuses a write that the engine cannot take, or holds it back until it has room. */
export type Admit = (bytes: number | undefined, account?: Account) => Promise<void> | undefined

/** Puts the engine's memory under the node's budget. */
export function admitTo(engine: Engine, memory: MemoryBudget): Admit {
  const { unflushed } = memory
  unflushed.engine = engine
  engine.limitMemory(memory.engineRoom)
  memory.onTurnover(() => engine.limitMemory(memory.engineRoom))

  return (bytes, account) => {
    const { walFailure } = engine
    const fault = walFailure ? `the WAL is failing: ${walFailure}` : engine.diskShortage(bytes)
    if (fault) return Promise.reject(new PicoError('unavailable', fault))
    const wanted = bytes ?? 0
    if (account) return account.reserve(wanted)
    if (unflushed.admits(wanted)) return undefined
    return unflushed.using(async (passing) => passing.reserve(wanted))
  }
}
