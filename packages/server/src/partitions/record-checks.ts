import { messageOf, named, PicoError } from '@picomq/common'
import { mediaTypeOf, type RecordInput, withoutBom } from '@picomq/protocol'
import { decodeBatch } from '@picomq/protocol/batch'
import type { AppendRequest } from '../api/partition.js'
import type { SchemaChecks } from '../api/schema-checks.js'
import type { Topic } from '../api/topic.js'

const producerTextMax = 256
const writerSeqMax = 1024
const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true })

type CheckedTopic = Pick<
  Topic,
  'name' | 'contentType' | 'schema' | 'schemaValidate' | 'schemaEnvelope'
>

export function holdsJson({ contentType }: Pick<Topic, 'contentType'>): boolean {
  return mediaTypeOf(contentType) === 'application/json'
}

/** Bounds what an append adds to the stream's state, and refuses one that would do nothing. */
export function requireSaneRequest(name: string, request: AppendRequest): void {
  const { producer, writerSeq, records, batch, close } = request
  let fault: string | undefined
  if (!batch && !close && !producer && !records?.length)
    fault = 'an append needs at least one record'
  if (producer && Math.max(producer.id.length, producer.nonce?.length ?? 0) > producerTextMax) {
    fault = `a producer's id and nonce may each have at most ${producerTextMax} characters`
  }
  if (writerSeq !== undefined && writerSeq.length > writerSeqMax) {
    fault = `a writer's sequence may have at most ${writerSeqMax} characters`
  }
  if (fault) throw new PicoError('bad_request', named`${{ topic: name }}: ${fault}`)
}

export function checkJsonRecords(name: string, records: readonly RecordInput[]): void {
  for (const [index, record] of records.entries()) requireJson(name, record, index)
}

/** The checks that take time: those that decompress a batch, or ask for a schema. */
export async function checkSlowly(
  topic: CheckedTopic,
  schemaChecks: SchemaChecks,
  { records = [], batch }: AppendRequest,
): Promise<void> {
  const checked = batch ? await decodeBatch(batch) : records
  if (batch && holdsJson(topic)) checkJsonRecords(topic.name, checked)
  if (topic.schemaValidate && checked.length > 0) await schemaChecks.check(topic, checked)
}

function requireJson(name: string, { body }: RecordInput, recordIndex: number): void {
  if (body === null) return
  try {
    JSON.parse(utf8.decode(body))
  } catch (cause) {
    const marked = withoutBom(body) !== body
    const fault = marked
      ? 'it starts with a byte order mark; save it without one'
      : messageOf(cause)
    throw new PicoError(
      'bad_request',
      named`${{ topic: name }} holds application/json, but record ${recordIndex} is not one JSON value: ${fault}`,
      { recordIndex, cause },
    )
  }
}

/** Holds a batch, or the bytes of an append's records, to Kafka's `max.message.bytes`. */
export function requireAllowedSize(
  { name, kafkaConfigs }: Topic,
  { batch, records = [] }: AppendRequest,
): void {
  const limit = kafkaConfigs?.['max.message.bytes']
  if (limit === undefined) return
  let bytes = batch?.length ?? 0
  for (const { key, body, headers } of records) {
    bytes += (key?.length ?? 0) + (body?.length ?? 0)
    for (const header of headers) bytes += header.name.length + (header.value?.length ?? 0)
  }
  if (bytes <= Number(limit)) return
  const message = named`${{ topic: name }} has max.message.bytes=${limit}, and the append has ${bytes}`
  throw new PicoError('too_large', message)
}
