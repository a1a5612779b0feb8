// What the actions of a log add up to, which is what a checkpoint holds.
import { progressPrefix } from '@picomq/connector-lake'
import type { MetaData, Protocol } from './layout.js'

interface FileAction {
  path: string
  deletionTimestamp?: unknown
  deletionVector?: { storageType: string; pathOrInlineDv: string; offset?: number } | null
}

export interface Action {
  protocol?: Protocol
  metaData?: MetaData
  txn?: { appId: string; version: unknown }
  add?: FileAction
  remove?: FileAction
  domainMetadata?: { domain: string; removed: boolean }
}

const secondsPer = { second: 1, minute: 60, hour: 3600, day: 86_400, week: 604_800 }

function idOf({ path, deletionVector: vector }: FileAction): string {
  return vector
    ? `${path} ${vector.storageType}${vector.pathOrInlineDv}@${vector.offset ?? ''}`
    : path
}

/** An interval that cannot be read keeps every removal. */
function retentionMs(interval = 'interval 1 week'): number {
  const [, count, unit] = /^(?:interval )?(\d+) ([a-z]+?)s?$/.exec(interval.toLowerCase()) ?? []
  return Number(count) * secondsPer[unit as keyof typeof secondsPer] * 1000 || Infinity
}

export class TableState {
  protocol: Protocol | undefined
  metaData: MetaData | undefined
  /** Progress from before the table was last empty. The next commit must say that it is void. */
  readonly voidProgress = new Set<string>()
  readonly #transactions = new Map<string, NonNullable<Action['txn']>>()
  readonly #files = new Map<string, FileAction>()
  readonly #removed = new Map<string, FileAction>()
  readonly #domains = new Map<string, NonNullable<Action['domainMetadata']>>()

  get fileCount(): number {
    return this.#files.size + this.#removed.size
  }

  /** Applies one whole commit or checkpoint. */
  apply(actions: readonly Action[]): void {
    for (const { protocol, metaData, txn, add, remove, domainMetadata } of actions) {
      this.protocol = protocol ?? this.protocol
      this.metaData = metaData ?? this.metaData
      if (domainMetadata) this.#domains.set(domainMetadata.domain, domainMetadata)
      if (txn) {
        this.#transactions.set(txn.appId, txn)
        this.voidProgress.delete(txn.appId)
      }
      if (add) {
        this.#files.set(idOf(add), add)
        this.#removed.delete(idOf(add))
      }
      if (remove) {
        this.#removed.set(idOf(remove), remove)
        this.#files.delete(idOf(remove))
      }
    }
    if (this.#files.size > 0) return
    for (const name of this.#transactions.keys()) {
      if (name.startsWith(progressPrefix) && this.progressOf(name) !== undefined)
        this.voidProgress.add(name)
    }
  }

  progressOf(appId: string): bigint | undefined {
    const version = BigInt(String(this.#transactions.get(appId)?.version ?? -1))
    return version < 0n || this.voidProgress.has(appId) ? undefined : version
  }

  /** The fewest actions that give this state. Removals that are past their retention are forgotten. */
  compact(): Action[] {
    const interval = this.metaData?.configuration?.['delta.deletedFileRetentionDuration']
    const oldestMs = Date.now() - retentionMs(interval)
    for (const [id, { deletionTimestamp }] of this.#removed) {
      if (Number(deletionTimestamp ?? 0) < oldestMs) this.#removed.delete(id)
    }
    return [
      { protocol: this.protocol },
      { metaData: this.metaData },
      ...[...this.#transactions.values()].map((txn) => ({ txn })),
      ...[...this.#domains.values()].flatMap((domainMetadata) =>
        domainMetadata.removed ? [] : [{ domainMetadata }],
      ),
      ...[...this.#files.values()].map((add) => ({ add: { ...add, dataChange: false } })),
      ...[...this.#removed.values()].map((remove) => ({
        remove: { ...remove, dataChange: false },
      })),
    ]
  }
}
