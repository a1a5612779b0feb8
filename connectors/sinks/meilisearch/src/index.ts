import {
  base64,
  type Context,
  defineSink,
  destinations,
  documentOf,
  FatalError,
  HttpClient,
  headersOf,
  httpFailure,
  metadataOf,
  releasingOnError,
  retrying,
  type Sink,
  type SinkBatch,
  type SinkRecord,
  stringifyJson,
  writeRecords,
} from '@picomq/connector-sdk'
import { type Settings, settings } from './settings.js'
import { awaitTask } from './tasks.js'

const requestLengthMax = 20_000_000

function encode(settings: Settings, batch: SinkBatch, record: SinkRecord): string {
  const fields = documentOf(record.payload, batch.schema)
  const place = stringifyJson([batch.topic, batch.partition, record.offset])
  const id = `pico_${Buffer.from(place).toString('base64url')}`
  return stringifyJson({
    ...fields,
    ...(settings.include_metadata && {
      ...metadataOf(batch, record),
      pico_key: record.key ? base64(record.key) : undefined,
      pico_headers: headersOf(record, base64),
      pico_ingested_at: Date.now(),
    }),
    pico_id: id,
    [settings.primary_key]: fields[settings.primary_key] ?? id,
  })
}

async function open(settings: Settings, { log, signal, checkOnly }: Context): Promise<Sink> {
  const { primary_key: primaryKey, api_key: apiKey } = settings
  const client = new HttpClient({
    url: settings.url,
    headers: { 'content-type': 'application/json', authorization: apiKey && `Bearer ${apiKey}` },
    timeoutMs: settings.timeout,
    signal,
  })
  const close = (): void => client.close()
  const retry = retrying(settings, signal)

  /** Gives the path that takes the index's documents. */
  async function prepare(name: string): Promise<string> {
    const uid = name.replace(/[^A-Za-z0-9_-]/gu, '_')
    const found = await client.send({ method: 'GET', path: `/indexes/${uid}` })
    if (found.status === 404 && settings.create_index_if_not_exists) {
      const create = { method: 'POST', path: '/indexes', body: JSON.stringify({ uid, primaryKey }) }
      if (!checkOnly) await awaitTask(client, settings, await client.request(create))
    } else {
      if (found.status !== 200) throw httpFailure(found)
      const actual = found.json<{ primaryKey: string | null }>().primaryKey ?? primaryKey
      if (actual !== primaryKey) {
        throw new FatalError(
          `the index "${uid}" has the primary key "${actual}"; set primary_key to it`,
        )
      }
    }
    return `/indexes/${uid}/documents?primaryKey=${encodeURIComponent(primaryKey)}`
  }

  const pathOf = await releasingOnError(close, async () => {
    const opening = { ...settings, max_retries: settings.max_open_retries }
    const health = { method: 'GET', path: '/health' }
    await retrying(opening, signal)(() => client.request(health))
    return destinations(settings.index, prepare)
  })
  if (!settings.wait_for_tasks)
    log.warn('wait_for_tasks is off, so a task that fails loses records')

  const method = settings.document_action === 'replace' ? 'POST' : 'PUT'
  return {
    async write(batch) {
      const path = await pathOf(batch.topic)
      return writeRecords(batch.records, {
        encode: (record) => encode(settings, batch, record),
        count: settings.batch_size,
        bytes: requestLengthMax,
        sizeOf: (document) => document.length,
        async send(items) {
          const body = `[${items.map(({ value }) => value).join(',')}]`
          const accepted = await retry(() => client.request({ method, path, body }))
          if (settings.wait_for_tasks) await awaitTask(client, settings, accepted)
        },
      })
    },
    close,
  }
}

export default defineSink({
  about: {
    summary:
      'Indexes documents shaped as for the `elasticsearch` sink, with the key and headers in ' +
      'base64, `pico_ingested_at` and `pico_id`. If a task fails for its content, the batch is ' +
      'halved until the bad documents stand alone.',
    delivery:
      'Effectively once: `pico_id` encodes topic, partition and offset, and is the primary key ' +
      'of a document that has none.',
    testedAgainst: 'Meilisearch 1.5.',
  },
  settings,
  open,
})
