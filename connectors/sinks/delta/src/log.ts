// The transaction log: https://github.com/delta-io/delta/blob/master/PROTOCOL.md
import type { Store } from '@picomq/connector-lake'
import {
  FatalError,
  type JsonObject,
  parseJson,
  stringifyJson,
  TransientError,
} from '@picomq/connector-sdk'
import { type Layout, layoutOf, type MetaData, type Protocol } from './layout.js'

interface Action {
  protocol?: Protocol
  metaData?: MetaData
  txn?: { appId: string; version: unknown }
}

const readsAtOnceMax = 32
const padded = (number: number, digits = 20): string => String(number).padStart(digits, '0')
const commitPath = (version: number): string => `_delta_log/${padded(version)}.json`

/** Follows what an append must know of a log. Calls must not overlap. */
export class DeltaLog {
  readonly #store: Store
  readonly uri: string
  #version = -1
  /** That version's file, if the log still has it. */
  #commit: Buffer | undefined
  #protocol: Protocol | undefined
  #metaData: MetaData | undefined
  readonly #progress = new Map<string, bigint>()

  constructor(store: Store, uri: string) {
    this.#store = store
    this.uri = uri
  }

  /** False if the table has a file at `path` already. */
  create(path: string, body: Buffer): Promise<boolean> {
    return this.#store.put(`${this.uri}/${path}`, body, { ifAbsent: true })
  }

  #get(path: string): Promise<Buffer | undefined> {
    return this.#store.get(`${this.uri}/${path}`)
  }

  async refresh(): Promise<Layout> {
    await this.#forgetIfReplaced()
    await this.#skipToCheckpoint()
    for (let count = 1, more = true; more; count = Math.min(2 * count, readsAtOnceMax)) {
      const paths = Array.from({ length: count }, (_, i) => commitPath(this.#version + 1 + i))
      for (const commit of await Promise.all(paths.map((path) => this.#get(path)))) {
        more = commit !== undefined
        if (!commit) break
        const lines = String(commit).split('\n')
        this.#apply(lines.filter((line) => line.trim()).map((line) => parseJson(line) as Action))
        this.#version++
        this.#commit = commit
      }
    }
    if (!this.#protocol || !this.#metaData) {
      throw new FatalError(`there is no Delta table at ${this.uri}`)
    }
    return layoutOf(this.#protocol, this.#metaData)
  }

  /** The last offset that `appId` committed, or -1. */
  progressOf(appId: string): bigint {
    return this.#progress.get(appId) ?? -1n
  }

  /** Writes the version after the last one read, unless another writer has. */
  async commit(actions: JsonObject[]): Promise<void> {
    const version = this.#version + 1
    const body = Buffer.from(actions.map((action) => `${stringifyJson(action)}\n`).join(''))
    if (!(await this.create(commitPath(version), body))) {
      throw new TransientError(`another writer took version ${version} of ${this.uri}`)
    }
    this.#apply(actions as Action[])
    this.#version = version
    this.#commit = body
  }

  #apply(actions: readonly Action[]): void {
    for (const { protocol, metaData, txn } of actions) {
      this.#protocol = protocol ?? this.#protocol
      this.#metaData = metaData ?? this.#metaData
      if (txn) this.#progress.set(txn.appId, BigInt(String(txn.version)))
    }
  }

  /** A table that is dropped and made again has a new log, which the next version would not follow. */
  async #forgetIfReplaced(): Promise<void> {
    if (this.#commit && (await this.#get(commitPath(this.#version)))?.equals(this.#commit)) return
    this.#version = -1
    this.#commit = this.#protocol = this.#metaData = undefined
    this.#progress.clear()
  }

  /** Versions before a checkpoint get cleaned away, and one written into that gap would be lost. */
  async #skipToCheckpoint(): Promise<void> {
    const pointer = await this.#get('_delta_log/_last_checkpoint')
    if (!pointer) return
    const { version, parts } = JSON.parse(String(pointer)) as { version: number; parts?: number }
    if (version <= this.#version) return
    const { parquetReadObjects } = await import('hyparquet')
    for (let part = 1; part <= (parts ?? 1); part++) {
      const stem = `_delta_log/${padded(version)}.checkpoint`
      const path = `${stem}.${padded(part, 10)}.${padded(parts ?? 1, 10)}.parquet`
      const bytes =
        (parts ? await this.#get(path) : undefined) ?? (await this.#get(`${stem}.parquet`))
      if (!bytes) {
        throw new FatalError(`${this.uri} lacks ${stem}.parquet; V2 checkpoints are not supported`)
      }
      const file = new Uint8Array(bytes).buffer
      const actions = await parquetReadObjects({ file, columns: ['protocol', 'metaData', 'txn'] })
      this.#apply(actions as Action[])
    }
    this.#version = version
    this.#commit = await this.#get(commitPath(version))
  }
}
