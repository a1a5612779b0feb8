import {
  type DocumentMirror,
  type Encoded,
  type HttpClient,
  type JsonObject,
  numbered,
  RejectedError,
  type Rejection,
  TransientError,
} from '@picomq/connector-sdk'
import { type Document, indexed } from './document.js'

type Write = (items: readonly Encoded<Document>[]) => Promise<Rejection[]>
type Found = { _id: string; _source?: JsonObject; error?: { reason: string } }

const readsAtOnce = 100

export function mirrorOf(client: HttpClient, path: string, write: Write): DocumentMirror {
  const post = (endpoint: string, body?: object) =>
    client.request({ method: 'POST', path: path + endpoint, body: body && JSON.stringify(body) })

  /** The index's own update would merge nested objects, and round long numbers. */
  async function sourcesOf(ids: string[]): Promise<Map<string, JsonObject | undefined>> {
    const sources = new Map<string, JsonObject | undefined>()
    while (ids.length > 0) {
      const { docs } = (await post('/_mget', { ids: ids.splice(0, readsAtOnce) })).json<{
        docs: Found[]
      }>()
      for (const { _id, _source, error } of docs) {
        if (error) throw new TransientError(`cannot read the document ${_id}: ${error.reason}`)
        sources.set(_id, _source)
      }
    }
    return sources
  }

  return {
    async truncate(partition) {
      await post('/_refresh')
      const query =
        partition === undefined ? { match_all: {} } : { term: { pico_partition: partition } }
      // A conflict is a row that another partition has written since.
      const answer = await post('/_delete_by_query?conflicts=proceed', { query })
      const { timed_out, failures } = answer.json<{ timed_out: boolean; failures: unknown[] }>()
      if (timed_out || failures.length > 0)
        throw new TransientError(`${answer.request} did not finish`)
    },
    async delete(ids) {
      const actions = ids.map((_id) => ({
        fields: {},
        lines: `${JSON.stringify({ delete: { _id } })}\n`,
      }))
      const [refused] = await write(numbered(actions))
      if (refused) throw new RejectedError(refused.reason)
    },
    async upsert(documents) {
      const stored = await sourcesOf(documents.flatMap(({ id, partial }) => (partial ? [id] : [])))
      return write(
        numbered(
          documents.map(({ id, fields }) => {
            const fresh = indexed(id, fields)
            return stored.has(id) ? indexed(id, { ...stored.get(id), ...fresh.fields }) : fresh
          }),
        ),
      )
    },
  }
}
