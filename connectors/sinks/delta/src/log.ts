// The transaction log: https://github.com/delta-io/delta/blob/master/PROTOCOL.md
import type { Store } from '@picomq/connector-lake'
import {
  FatalError,
  type JsonObject,
  parseJson,
  stringifyJson,
  TransientError,
} from '@picomq/connector-sdk'
import { checkpointOf, readCheckpoint } from './checkpoint.js'
import { type Layout, layoutOf } from './layout.js'
import { type Action, TableState } from './state.js'

const readsAtOnceMax = 32
const checkpointIntervalMin = 10
/** A checkpoint lists every file, so they are spaced to cost each commit this many rows. */
const checkpointRowsPerCommit = 20
const pointerPath = '_delta_log/_last_checkpoint'
const padded = (number: number, digits = 20): string => String(number).padStart(digits, '0')
const commitPath = (version: number): string => `_delta_log/${padded(version)}.json`

/** Follows what an append must know of a log. Calls must not overlap. */
export class DeltaLog {
  readonly #store: Store
  readonly uri: string
  #version = -1
  /** That version's file, if the log still has it. */
  #commit: Buffer | undefined
  #checkpointVersion = 0
  state = new TableState()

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
        this.state.apply(
          lines.filter((line) => line.trim()).map((line) => parseJson(line) as Action),
        )
        this.#version++
        this.#commit = commit
      }
    }
    const { protocol, metaData } = this.state
    if (!protocol || !metaData) {
      throw new FatalError(`there is no Delta table at ${this.uri}`)
    }
    return layoutOf(protocol, metaData)
  }

  /** Writes the version after the last one read, unless another writer has. */
  async commit(actions: JsonObject[]): Promise<void> {
    const version = this.#version + 1
    const body = Buffer.from(actions.map((action) => `${stringifyJson(action)}\n`).join(''))
    if (!(await this.create(commitPath(version), body))) {
      throw new TransientError(`another writer took version ${version} of ${this.uri}`)
    }
    this.state.apply(actions as Action[])
    this.#version = version
    this.#commit = body
  }

  /** One that fails is tried again after another interval. */
  async checkpointIfDue(): Promise<void> {
    const properties = this.state.metaData?.configuration ?? {}
    const interval =
      Number(properties['delta.checkpointInterval']) ||
      Math.max(checkpointIntervalMin, this.state.fileCount / checkpointRowsPerCommit)
    const version = this.#version
    if (version - this.#checkpointVersion < interval) return
    // Such a table keeps its statistics only in a form that this checkpoint would drop.
    if (properties['delta.checkpoint.writeStatsAsJson'] === 'false') return
    this.#checkpointVersion = version
    const actions = this.state.compact()
    const path = `_delta_log/${padded(version)}.checkpoint.parquet`
    if (!(await this.create(path, await checkpointOf(actions)))) return
    const pointer = JSON.stringify({ version, size: actions.length })
    await this.#store.put(`${this.uri}/${pointerPath}`, Buffer.from(pointer))
  }

  /** A table that is dropped and made again has a new log, which the next version would not follow. */
  async #forgetIfReplaced(): Promise<void> {
    if (this.#commit && (await this.#get(commitPath(this.#version)))?.equals(this.#commit)) return
    this.#version = -1
    this.#checkpointVersion = 0
    this.#commit = undefined
    this.state = new TableState()
  }

  /** Versions before a checkpoint get cleaned away, and one written into that gap would be lost. */
  async #skipToCheckpoint(): Promise<void> {
    const pointer = await this.#get(pointerPath)
    if (!pointer) return
    const { version, parts } = JSON.parse(String(pointer)) as { version: number; parts?: number }
    this.#checkpointVersion = Math.max(this.#checkpointVersion, version)
    if (version <= this.#version) return
    const actions: Action[][] = []
    for (let part = 1; part <= (parts ?? 1); part++) {
      const stem = `_delta_log/${padded(version)}.checkpoint`
      const path = `${stem}.${padded(part, 10)}.${padded(parts ?? 1, 10)}.parquet`
      const bytes =
        (parts ? await this.#get(path) : undefined) ?? (await this.#get(`${stem}.parquet`))
      if (!bytes) {
        throw new FatalError(`${this.uri} lacks ${stem}.parquet; V2 checkpoints are not supported`)
      }
      actions.push(await readCheckpoint(bytes))
    }
    this.#commit = await this.#get(commitPath(version))
    this.#version = version
    this.state = new TableState()
    this.state.apply(actions.flat())
  }
}
