import {
  type Context,
  defineSink,
  destinations,
  documentOf,
  elasticsearchClient,
  elasticsearchSettings,
  FatalError,
  headersOf,
  httpFailure,
  metadataOf,
  recordId,
  releasingOnError,
  type Sink,
  type SinkBatch,
  type SinkRecord,
  setting,
  stringifyJson,
  textOrBase64,
  writeRecords,
  z,
} from '@picomq/connector-sdk'
import { bulk } from './bulk.js'

const requestLengthMax = 10_000_000
const nameBytesMax = 255

const settings = z.object({
  ...elasticsearchSettings,
  index: setting.template().describe('Put in lower case; forbidden characters become `_`'),
  create_index_if_not_exists: setting.flag(true).describe('Create a missing index'),
  index_mapping: setting.jsonObject().optional().describe('The body that creates it'),
  batch_size: z.int().min(1).optional().describe('Documents per request; a whole batch if absent'),
  include_key: setting.includeKey,
})

type Settings = z.output<typeof settings>

function indexNameOf(name: string): string {
  const index = name
    .toLowerCase()
    .replace(/[\\/*?"<>|\s,#:]/g, '_')
    .replace(/^[-_+]+/, '')
  if (/^\.{0,2}$/.test(index) || Buffer.byteLength(index) > nameBytesMax) {
    throw new FatalError(`"${name}" does not make an index name of 1 to ${nameBytesMax} bytes`)
  }
  return index
}

function linesOf(settings: Settings, batch: SinkBatch, record: SinkRecord): string {
  const document = {
    ...documentOf(record.payload, batch.schema),
    ...metadataOf(batch, record),
    ...(settings.include_key && { pico_key: record.key ? textOrBase64(record.key) : undefined }),
    pico_headers: headersOf(record),
  }
  const action = { index: { _id: recordId(batch, record) } }
  return `${JSON.stringify(action)}\n${stringifyJson(document)}\n`
}

async function open(settings: Settings, { signal, checkOnly }: Context): Promise<Sink> {
  const client = elasticsearchClient(settings, signal)
  const close = (): void => client.close()

  /** Gives the index's path. */
  async function prepare(name: string): Promise<string> {
    const index = indexNameOf(name)
    const path = `/${encodeURIComponent(index)}`
    const found = await client.send({ method: 'HEAD', path })
    if (found.status === 200) return path
    if (found.status !== 404) throw httpFailure(found)
    if (!settings.create_index_if_not_exists)
      throw new FatalError(`the index "${index}" does not exist`)
    if (checkOnly) return path
    const body = stringifyJson(settings.index_mapping ?? {})
    const created = await client.send({ method: 'PUT', path, body })
    if (created.status === 200 || created.text.includes('resource_already_exists')) return path
    throw httpFailure(created)
  }

  const pathOf = await releasingOnError(close, async () => {
    const root = await client.send({ method: 'GET', path: '/' })
    // A user who may only write documents may not ask about the cluster.
    if (root.status !== 200 && root.status !== 403) throw httpFailure(root)
    return destinations(settings.index, prepare)
  })

  return {
    async write(batch) {
      const path = await pathOf(batch.topic)
      return writeRecords(batch.records, {
        encode: (record) => linesOf(settings, batch, record),
        count: settings.batch_size,
        bytes: requestLengthMax,
        sizeOf: (lines) => lines.length,
        send: (items) => bulk(client, signal, { path, items }),
      })
    },
    close,
  }
}

export default defineSink({
  about: {
    summary:
      "Indexes the payload's fields beside the metadata, `pico_key` and `pico_headers`. Text " +
      'becomes `{text, data_type: "text"}`, bytes that are not JSON `{data, data_type: "raw"}` in ' +
      'base64, and any other value that is no object `{value}`. A document that does not fit the ' +
      'mapping is rejected. Data streams are not supported.',
    delivery: 'Effectively once: `_id` is `<topic id>:<partition>:<offset>:<timestamp>`.',
    testedAgainst: 'OpenSearch 3, not Elasticsearch itself.',
  },
  settings,
  open,
})
