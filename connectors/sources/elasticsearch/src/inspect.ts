// Finds what would make documents go unread, which a search by time cannot show.
import {
  FatalError,
  type HttpClient,
  type JsonObject,
  type Log,
  stringifyJson,
} from '@picomq/connector-sdk'
import type { Settings } from './settings.js'

type Capabilities = {
  fields: Record<string, Record<string, { indices?: string[] }>>
  indices?: string[]
}
type IndexSettings = Record<string, { settings?: Record<string, string> }>

const unitsMs: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 }

export class Inspector {
  readonly #client: HttpClient
  readonly #settings: Settings
  readonly #log: Log
  readonly #path: string
  readonly #said = new Set<string>()

  constructor(client: HttpClient, settings: Settings, log: Log) {
    this.#client = client
    this.#settings = settings
    this.#log = log
    this.#path = `/${encodeURIComponent(settings.index)}`
  }

  /** Gives the longest refresh interval among the indexes, in milliseconds. */
  async inspect(): Promise<number> {
    await this.#requireTimes()
    return this.#slowestRefreshMs()
  }

  async #requireTimes(): Promise<void> {
    const field = this.#settings.timestamp_field
    const path = `${this.#path}/_field_caps?${new URLSearchParams({ fields: field, include_unmapped: 'true' })}`
    const { fields, indices = [] } = (
      await this.#client.request({ method: 'GET', path })
    ).json<Capabilities>()
    const { unmapped, ...types } = fields[field] ?? { unmapped: { indices } }
    if ('date_nanos' in types && Object.keys(types).length > 1) {
      throw new FatalError(
        `"${field}" is date_nanos in only some indexes; read those with another source`,
      )
    }
    const stray = await this.#timeless([])
    if (stray === undefined) return
    const blind =
      unmapped && (await this.#timeless([{ terms: { _index: unmapped.indices ?? indices } }]))
    const remedy = 'set timestamp_field, or leave them out with query'
    if (blind)
      throw new FatalError(
        `the index of ${blind} has no field "${field}", so its documents cannot be read; ${remedy}`,
      )
    this.#sayOnce(`Documents that lack "${field}" are not read; ${remedy}`, { first: stray })
  }

  /** Names a wanted document that has no time. */
  async #timeless(more: JsonObject[]): Promise<string | undefined> {
    const { query = { match_all: {} }, timestamp_field: field } = this.#settings
    const body = stringifyJson({
      size: 1,
      _source: false,
      track_total_hits: false,
      query: { bool: { filter: [query, ...more], must_not: { exists: { field } } } },
    })
    const response = await this.#client.request({
      method: 'POST',
      path: `${this.#path}/_search`,
      body,
    })
    const [hit] = response.json<{ hits: { hits: { _index: string; _id: string }[] } }>().hits.hits
    return hit && `${hit._index}/${hit._id}`
  }

  async #slowestRefreshMs(): Promise<number> {
    const path = `${this.#path}/_settings/index.refresh_interval?flat_settings=true`
    const response = await this.#client.send({ method: 'GET', path })
    // A user who may only read cannot see settings.
    if (response.status !== 200) return 0
    let slowestMs = 0
    for (const [index, { settings }] of Object.entries(response.json<IndexSettings>())) {
      const [, amount, unit = ''] =
        /^(-?[\d.]+)([a-z]*)$/.exec(settings?.['index.refresh_interval'] ?? '') ?? []
      if (amount === '-1')
        this.#sayOnce(
          `${index} does not refresh, so its documents may appear too late for lookback`,
        )
      slowestMs = Math.max(slowestMs, Number(amount ?? 0) * (unitsMs[unit] ?? 0))
    }
    return slowestMs
  }

  #sayOnce(message: string, fields?: Record<string, string>): void {
    if (!this.#said.has(message)) this.#log.error(message, fields)
    this.#said.add(message)
  }
}
