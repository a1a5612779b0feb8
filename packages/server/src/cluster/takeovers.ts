import type { Clock, Logger } from '@picomq/common'
import type { IncarnationRow } from '@picomq/metadata'
import type { Engine } from '@picomq/s3stream'
import type { ClusterView } from './view.js'

export interface TakeoverHost {
  readonly clock: Clock
  readonly logger: Logger
  readonly engine: Pick<Engine, 'recover'>
  readonly cluster: ClusterView
  readonly signal: AbortSignal
  readonly nodeTimeoutMs: number
}

/** Takes over from incarnations that have died. */
export class Takeovers {
  readonly #host: TakeoverHost
  readonly #underWay = new Set<string>()
  /** When each incarnation was first found to need a takeover. */
  #dueSinceMs = new Map<string, number>()

  constructor(host: TakeoverHost) {
    this.#host = host
  }

  /** Recovers the earlier runs of this node, or with a database of its own, of any node. */
  async atStart({ exclusive }: { exclusive: boolean }): Promise<void> {
    const { cluster } = this.#host
    await cluster.refresh()
    for (const earlier of cluster.running) {
      if (earlier.id === cluster.self.id) continue
      if (exclusive) await this.#takeOver(earlier)
      else if (earlier.nodeId === cluster.self.nodeId) await this.#tryTakeOver(earlier)
    }
  }

  /** Starts the takeovers that are due. The lease holder goes first, so that work is rarely doubled. */
  review(): void {
    const { cluster, clock, nodeTimeoutMs } = this.#host
    const nowMs = clock.monotonic()
    const due = cluster.running.filter(
      (other) =>
        other.id !== cluster.self.id && (other.state === 'fenced' || cluster.isSilent(other)),
    )
    this.#dueSinceMs = new Map(due.map(({ id }) => [id, this.#dueSinceMs.get(id) ?? nowMs]))
    for (const dead of due) {
      const waitedMs = nowMs - (this.#dueSinceMs.get(dead.id) ?? nowMs)
      const ourTurn = cluster.holdsLease || waitedMs >= nodeTimeoutMs / 2
      if (ourTurn && !this.#underWay.has(dead.id)) void this.#tryTakeOver(dead)
    }
  }

  async #tryTakeOver(dead: IncarnationRow): Promise<void> {
    this.#underWay.add(dead.id)
    try {
      await this.#takeOver(dead)
    } catch (error) {
      const { logger, signal } = this.#host
      if (!signal.aborted) logger.warn('a takeover did not finish', { node: dead.nodeId, error })
    } finally {
      this.#underWay.delete(dead.id)
    }
  }

  async #takeOver({ id, nodeId, nodeEpoch }: IncarnationRow): Promise<void> {
    const { engine, clock, logger, cluster } = this.#host
    const startedAtMs = clock.monotonic()
    await engine.recover(id)
    await cluster.refresh()
    const tookMs = Math.round(clock.monotonic() - startedAtMs)
    logger.info('recovered a run that did not stop cleanly', { node: nodeId, nodeEpoch, tookMs })
  }
}
