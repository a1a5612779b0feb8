// What both protocols do to a topic, apart from their wording.
import { PicoError } from '@picomq/common'
import { kafkaNameOf, type RecordInput } from '@picomq/protocol'
import type {
  CreateRequest,
  PartitionFor,
  PartitionHandle,
  PartitionStatus,
  Session,
  Topic,
} from '@picomq/server'
import type { Exchange } from '../exchange/exchange.js'
import { shown } from '../exchange/values.js'

export interface TopicState {
  readonly topic: Topic
  readonly closed: boolean
  /** Absent if the topic has several partitions, and no one pair is true of them all. */
  readonly offsets?: Omit<PartitionStatus, 'closed'>
}

/** Kafka goes by absolute names, which a token with an auto-prefix is not told. */
export function kafkaNameFor({ grant }: Session, name: string): string | undefined {
  return grant.absolute('topic', name) === name ? kafkaNameOf(name) : undefined
}

const noHeaders: RecordInput['headers'] = []

export function plainRecord(body: Uint8Array, key: Uint8Array | null = null): RecordInput {
  return { key, headers: noHeaders, body }
}

/** Opens the partition that the request names, at once if it is in memory. */
export function openPartition<Purpose extends keyof PartitionFor>(
  exchange: Exchange,
  purpose: Purpose,
  partition = exchange.numberQuery('partition'),
): PartitionFor[Purpose] | Promise<PartitionFor[Purpose]> {
  const checked = <Handle extends PartitionHandle>(handle: Handle): Handle => {
    checkTopicId(exchange, handle.topic)
    return handle
  }
  const opening = exchange.session.open(exchange.name(), partition, purpose)
  return opening instanceof Promise ? opening.then(checked) : checked(opening)
}

export function checkTopicId(exchange: Exchange, topic: Topic): void {
  exchange.topicId = topic.id
  const expected = exchange.query('topic_id')
  if (expected === undefined || expected === topic.id) return
  const change = `its id is now "${topic.id}", not ${shown(expected)}`
  throw new PicoError('conflict', `topic "${exchange.name()}" was created again: ${change}`)
}

/** Reads the body of a create, once it is known that the caller may create and the node has room. */
export async function bodyOfCreate(exchange: Exchange): Promise<Buffer> {
  await exchange.session.admit(exchange.name(), 'create', exchange.numberHeader('content-length'))
  const body = await exchange.body()
  await exchange.session.admit(exchange.name(), 'create', body.length, exchange.admitted)
  return body
}

/** Gives `undefined` if the topic was there already. */
export async function createTopic(
  exchange: Exchange,
  request: CreateRequest,
): Promise<TopicState | undefined> {
  const { topic, created, endOffset = 0 } = await exchange.session.create(exchange.name(), request)
  if (!created) return undefined
  exchange.records = request.records?.length ?? 0
  exchange.bytes = (await exchange.body()).length
  const offsets = topic.partitions > 1 && endOffset > 0 ? undefined : { startOffset: 0, endOffset }
  return { topic, offsets, closed: request.closed === true }
}

export async function inspectTopic(exchange: Exchange): Promise<TopicState> {
  const partition = exchange.numberQuery('partition')
  const handle = await openPartition(exchange, 'head', partition ?? 0)
  const topic = await exchange.session.topic(exchange.name())
  const { closed, ...offsets } = await handle.status()
  if (partition === undefined && topic.partitions > 1) return { topic, closed: topic.closed }
  return { topic, closed, offsets }
}

export async function deleteTopic(exchange: Exchange): Promise<void> {
  await exchange.session.delete(exchange.name(), exchange.query('topic_id'))
  exchange.send(204, {})
}
