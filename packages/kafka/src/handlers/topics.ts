import { hasCode, PicoError } from '@picomq/common'
import { kafkaNameOf } from '@picomq/protocol'
import type { Topic, TopicSettings } from '@picomq/server'
import type { Call, Handler } from '../call.js'
import { about, KafkaError } from '../errors.js'
import type { CreatePartitions, CreateTopics, DeleteTopics } from '../messages/index.js'
import { mapPaced, uniqueBy } from '../paced.js'
import type { ItemOf, RequestOf } from '../wire/api.js'
import { zeroUuid } from '../wire/fields.js'
import { existingName, topicById, validName } from './lookup.js'
import { describeSettings, requireValues, settingsWith } from './topic-configs.js'

type NewTopic = ItemOf<RequestOf<typeof CreateTopics>['topics']>

export const contentType = 'application/octet-stream'

/** For one request. */
export const newPartitionsMax = 10_000

export const createTopics: Handler<typeof CreateTopics> = async (request, call) => {
  const { session } = call
  const total = request.topics.reduce((sum, topic) => sum + Math.max(1, countOf(topic)), 0)
  const lastOf = new Map(request.topics.map((topic) => [topic.name, topic]))
  const repeated = new Set(
    request.topics.filter((it) => lastOf.get(it.name) !== it).map((it) => it.name),
  )
  const topics = await mapPaced([...lastOf.values()], async (wanted) => ({
    name: wanted.name,
    ...(await call.attempt(about.newTopic, async () => {
      if (repeated.has(wanted.name))
        throw new KafkaError('INVALID_REQUEST', 'the topic is named twice')
      const name = validName(wanted.name)
      session.require('create', name)
      requireFew(total)
      const taken = (): Error =>
        new PicoError('conflict', `the topic ${wanted.name} already exists`)
      // Applications that create their topics at every start expect this answer before any other.
      const { topic, settings, created } = await create(
        name,
        wanted,
        request.validateOnly,
        call,
      ).catch(async (error) => {
        throw error instanceof KafkaError && (await exists(name, call)) ? taken() : error
      })
      if (!created) throw taken()
      return {
        topicId: topic?.id,
        numPartitions: settings.partitions,
        replicationFactor: 1,
        configs: describeSettings(topic ?? settings, call),
      }
    })),
  }))
  return { topics }
}

async function create(
  name: string,
  wanted: NewTopic,
  validateOnly: boolean,
  call: Call,
): Promise<{ created: boolean; settings: Partial<TopicSettings>; topic?: Topic }> {
  requireValues(wanted.configs, 'INVALID_CONFIG')
  const configs = settingsWith(new Map(), wanted.configs)
  const settings = { ...configs, contentType, partitions: countOf(wanted) }
  const placement = placementOf(wanted, call)
  if (!validateOnly)
    return { settings, ...(await call.session.create(name, { settings, placement })) }
  await call.session.checkSettings(name, settings)
  return { settings, created: !(await exists(name, call)) }
}

function countOf({ assignments, numPartitions }: NewTopic): number {
  return assignments.length || (numPartitions === -1 ? 1 : numPartitions)
}

function requireFew(newPartitions: number): void {
  if (newPartitions <= newPartitionsMax) return
  const message = `one request may add at most ${newPartitionsMax} partitions, not ${newPartitions}`
  throw new KafkaError('POLICY_VIOLATION', message)
}

/** Gives the node that each partition is assigned to, if the client chose them. */
function placementOf(wanted: NewTopic, call: Call): number[] | undefined {
  const { numPartitions, replicationFactor, assignments } = wanted
  // Any number of copies is granted, since it is the bucket that keeps them.
  if (replicationFactor < 1 && replicationFactor !== -1) {
    throw new KafkaError(
      'INVALID_REPLICATION_FACTOR',
      'the replication factor must be -1, or 1 or more',
    )
  }
  if (countOf(wanted) < 1) {
    throw new KafkaError('INVALID_PARTITIONS', `a topic cannot have ${numPartitions} partitions`)
  }
  if (assignments.length === 0) return undefined
  if (numPartitions !== -1 && numPartitions !== assignments.length) {
    throw new KafkaError('INVALID_REQUEST', 'the assignments do not match the number of partitions')
  }
  const sorted = assignments.toSorted((a, b) => a.partitionIndex - b.partitionIndex)
  if (sorted.some(({ partitionIndex }, index) => partitionIndex !== index)) {
    throw new KafkaError('INVALID_REPLICA_ASSIGNMENT', 'partitions must count up from 0')
  }
  return nodeIdsOf(sorted, call)
}

function nodeIdsOf(assignments: readonly { brokerIds: readonly number[] }[], call: Call): number[] {
  const running = call.gateway.nodes().map(({ nodeId }) => nodeId)
  return assignments.map(({ brokerIds }) => {
    const known = new Set(brokerIds.filter((id) => running.includes(id)))
    if (brokerIds[0] !== undefined && known.size === brokerIds.length) return brokerIds[0]
    const message = `assign each partition to some of the brokers ${running.join(', ')}, each once`
    throw new KafkaError('INVALID_REPLICA_ASSIGNMENT', message)
  })
}

async function exists(name: string, { session }: Call): Promise<boolean> {
  try {
    await session.topic(name)
    return true
  } catch (error) {
    if (hasCode(error, 'not_found')) return false
    throw error
  }
}

export const createPartitions: Handler<typeof CreatePartitions> = async (request, call) => {
  const { session } = call
  let total = 0
  const results = await mapPaced(
    request.topics,
    async ({ name: kafkaName, count, assignments }) => ({
      name: kafkaName,
      ...(await call.attempt(about.newPartitions, async () => {
        const name = existingName(kafkaName)
        session.require('create', name)
        const { partitions } = await session.topic(name)
        const added = count - partitions
        if (added < 1) {
          const message = `${kafkaName} has ${partitions} partitions, and can only grow`
          throw new KafkaError('INVALID_PARTITIONS', message)
        }
        requireFew(total + added)
        total += added
        // KafkaJS sends an empty list for none.
        const placement = assignments?.length ? nodeIdsOf(assignments, call) : undefined
        if (placement !== undefined && placement.length !== added) {
          throw new KafkaError('INVALID_REPLICA_ASSIGNMENT', `assign all ${added} new partitions`)
        }
        if (!request.validateOnly) await session.alter(name, { partitions: count }, placement)
        return {}
      })),
    }),
  )
  return { results }
}

export const deleteTopics: Handler<typeof DeleteTopics> = async (request, call) => {
  const { session } = call
  const wanted = [
    ...request.topics,
    ...request.topicNames.map((name) => ({ name, topicId: zeroUuid })),
  ]
  const unique = uniqueBy(wanted, ({ name, topicId }) => `${topicId} ${name}`)
  const responses = await mapPaced(unique, async ({ name, topicId }) => ({
    name,
    topicId,
    ...(await call.attempt(name ? about.topic : about.topicId, async () => {
      if (name) {
        await session.delete(existingName(name), topicId === zeroUuid ? undefined : topicId)
        return {}
      }
      const topic = await topicById(session, topicId)
      await session.delete(topic.name, topicId)
      return { name: kafkaNameOf(topic.name) }
    })),
  }))
  return { responses }
}
