import {
  FatalError,
  type HttpClient,
  type Json,
  type JsonObject,
  stringifyJson,
  TransientError,
} from '@picomq/connector-sdk'
import type { Settings } from './settings.js'

export interface Hit {
  /** The sort value: a whole number. */
  readonly at: string
  /** `<index>/<id>`. An index name holds no slash. */
  readonly id: string
  readonly source: Json | undefined
}

interface Answer {
  readonly timed_out: boolean
  readonly _shards: { readonly failed: number }
  readonly hits: { readonly hits: { _index: string; _id: string; _source?: Json; sort: Json[] }[] }
}

function clausesFor(ids: readonly string[]): JsonObject[] {
  const byIndex = new Map<string, string[]>()
  for (const id of ids) {
    const index = id.slice(0, id.indexOf('/'))
    const values = byIndex.get(index) ?? []
    values.push(id.slice(index.length + 1))
    byIndex.set(index, values)
  }
  return [...byIndex].map(([_index, values]) => ({
    bool: { filter: [{ term: { _index } }, { ids: { values } }] },
  }))
}

export interface Bounds {
  readonly after?: bigint
  readonly without?: readonly string[]
  readonly untilMs: number
}

export type Search = (bounds: Bounds) => Promise<Hit[]>

/** The oldest documents that sort after `after`, up to `untilMs`, leaving out `without`. */
export async function search(
  client: HttpClient,
  settings: Settings,
  { after, without = [], untilMs }: Bounds,
): Promise<Hit[]> {
  const field = settings.timestamp_field
  const settled = { range: { [field]: { lte: untilMs, format: 'epoch_millis' } } }
  const filter = [settings.query ?? { match_all: {} }, settled]
  const response = await client.request({
    method: 'POST',
    path: `/${encodeURIComponent(settings.index)}/_search?allow_partial_search_results=false`,
    body: stringifyJson({
      size: settings.batch_size,
      track_total_hits: false,
      query: { bool: { filter, must_not: clausesFor(without) } },
      sort: [{ [field]: { order: 'asc', unmapped_type: 'date' } }],
      search_after: after === undefined ? undefined : [after],
    }),
  })
  const answer = response.json<Answer>()
  if (answer.timed_out || answer._shards.failed > 0) {
    throw new TransientError(`${response.request} timed out or lost a shard, so it is incomplete`)
  }
  return answer.hits.hits.map(({ _index, _id, _source, sort: [value] }) => {
    const at = stringifyJson(value)
    if (!/^-?\d+$/.test(at)) throw new FatalError(`"${field}" must be mapped as a date or a long`)
    return { at, id: `${_index}/${_id}`, source: _source }
  })
}
