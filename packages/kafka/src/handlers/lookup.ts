import { hasCode, type NodeAddress, PicoError } from '@picomq/common'
import { kafkaNameOf, topicNameOf } from '@picomq/protocol'
import type { PartitionFor, PartitionReader, Session, Topic } from '@picomq/server'
import type { Call } from '../call.js'
import { KafkaError } from '../errors.js'

function nameFault(kafkaName: string): string {
  return (
    `${JSON.stringify(kafkaName.slice(0, 300))} cannot name a topic: use at most 249 letters, ` +
    'digits, ".", "-" and "_"'
  )
}

/** The name of the topic that a client asks for. One that cannot exist is simply not found. */
export function existingName(kafkaName: string): string {
  const name = topicNameOf(kafkaName)
  if (name === undefined) throw new PicoError('not_found', nameFault(kafkaName))
  return name
}

/** The name of a topic that a client may be about to create. */
export function validName(kafkaName: string): string {
  const name = topicNameOf(kafkaName)
  if (name === undefined) throw new KafkaError('INVALID_TOPIC_EXCEPTION', nameFault(kafkaName))
  return name
}

/** A topic that has no Kafka name is hidden from Kafka under its id too. */
export async function topicById(session: Session, id: string): Promise<Topic> {
  const topic = await session.topicById(id)
  if (kafkaNameOf(topic.name) !== undefined) return topic
  throw new PicoError('not_found', `no topic has the id ${id}`)
}

const topicNamesMax = 10_000

/** An id keeps its name for good, but that name may since have gone to a new topic. */
export async function openById(
  { peer: { topicNames }, session }: Call,
  id: string,
  open: (name: string) => Promise<PartitionReader>,
): Promise<PartitionReader> {
  const lookUp = async (): Promise<string> => {
    try {
      return (await topicById(session, id)).name
    } catch (error) {
      topicNames.delete(id)
      throw hasCode(error, 'not_found') ? new KafkaError('UNKNOWN_TOPIC_ID', error.message) : error
    }
  }
  const name = topicNames.get(id) ?? lookUp()
  if (topicNames.size >= topicNamesMax) topicNames.clear()
  topicNames.set(id, name)

  const reader = await open(await name).catch(async (error: unknown) => {
    // Tells a topic that is gone from one that has no such partition.
    if (hasCode(error, 'not_found', 'gone')) await lookUp()
    throw error
  })
  if (reader.topic.id === id) return reader
  throw new KafkaError('UNKNOWN_TOPIC_ID', `no topic has the id ${id}`)
}

/** Opens a partition for a client that believes it to be in `currentLeaderEpoch`, unless that is -1. */
export async function openInEpoch<Purpose extends 'head' | 'read'>(
  session: Session,
  { name, partition, currentLeaderEpoch }: EpochTarget,
  purpose: Purpose,
): Promise<PartitionFor[Purpose]> {
  const opened = await session.open(name, partition, purpose)
  if (currentLeaderEpoch < 0 || currentLeaderEpoch === opened.epoch) return opened
  throw new KafkaError(
    currentLeaderEpoch < opened.epoch ? 'FENCED_LEADER_EPOCH' : 'UNKNOWN_LEADER_EPOCH',
    `the leader's epoch is ${opened.epoch}, not ${currentLeaderEpoch}`,
  )
}

interface EpochTarget {
  readonly name: string
  readonly partition: number
  readonly currentLeaderEpoch: number
}

export interface Broker {
  readonly nodeId: number
  readonly host: string
  readonly port: number
}

/** Gives `undefined` for a node that runs without Kafka. */
export function brokerOf({ nodeId, kafkaAddress }: NodeAddress): Broker | undefined {
  if (kafkaAddress === null) return undefined
  const colon = kafkaAddress.lastIndexOf(':')
  const host = kafkaAddress.slice(0, colon).replace(/^\[|\]$/g, '')
  return { nodeId, host, port: Number(kafkaAddress.slice(colon + 1)) }
}
