// What both protocols do to a topic, apart from their wording.
import { PicoError } from '@picomq/common'
import type { RecordInput } from '@picomq/protocol'
import type {
  CreateRequest,
  PartitionFor,
  PartitionHandle,
  PartitionStatus,
  Topic,
} from '@picomq/server'
import type { Exchange } from '../exchange/exchange.js'
import { shown } from '../exchange/values.js'

export interface TopicState extends PartitionStatus {
  readonly topic: Topic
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
  const expected = exchange.query('topic_id')
  if (expected === undefined || expected === topic.id) return
  const change = `its id is now "${topic.id}", not ${shown(expected)}`
  throw new PicoError('conflict', `topic "${exchange.name()}" was created again: ${change}`)
}

/** Reads the body of a create, once it is known that the caller may create and the node has room. */
export async function bodyOfCreate(exchange: Exchange): Promise<Buffer> {
  await exchange.session.admit(exchange.name(), 'create', exchange.numberHeader('content-length'))
  return exchange.body()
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
  return { topic, startOffset: 0, endOffset, closed: request.closed === true }
}

/** With no `?partition=` the offsets are those of partition 0. */
export async function inspectTopic(exchange: Exchange): Promise<TopicState> {
  const partition = exchange.numberQuery('partition')
  const handle = await openPartition(exchange, 'head', partition ?? 0)
  // The handle's own topic has absolute names, which the caller may not be meant to see.
  const topic = await exchange.session.topic(exchange.name())
  const status = await handle.status()
  const whole = partition === undefined && topic.partitions > 1
  return { ...status, topic, closed: whole ? topic.closed : status.closed }
}

export async function deleteTopic(exchange: Exchange): Promise<void> {
  await exchange.session.delete(exchange.name(), exchange.query('topic_id'))
  exchange.send(204, {})
}
