import { PicoError } from '@picomq/common'
import type { Session, Topic } from '@picomq/server'
import { z } from 'zod'
import { kafkaNameFor } from '../records/topics.js'
import { whole } from './input.js'
import { operation, type Section } from './operation.js'
import { listTopics } from './topic-list.js'

const example = 'an object such as {"retentionMs": 86400000}'

const config = z.strictObject(
  {
    partitions: whole,
    retentionMs: whole.nullable(),
    retentionBytes: whole.nullable(),
    schema: z.string().nullable(),
    schemaValidate: z.boolean(),
    kafkaTopic: z.string().nullable().describe('It follows from the name, and cannot be changed.'),
  },
  { error: ({ code }) => (code === 'invalid_type' ? example : undefined) },
)

function configOf(session: Session, topic: Topic): z.infer<typeof config> {
  const { partitions, retentionMs, retentionBytes, schema, schemaValidate } = topic
  const kafkaTopic = kafkaNameFor(session, topic.name) ?? null
  return { partitions, retentionMs, retentionBytes, schema, schemaValidate, kafkaTopic }
}

const getSettings = operation({
  route: 'GET /_streams/:topic{.+}',
  id: 'getSettings',
  summary: "Get a topic's changeable settings",
  metric: 'get_config',
  answer: config,
  serve: async ({ session, params }) => configOf(session, await session.topic(`/${params.topic}`)),
})

const changeSettings = operation({
  route: 'PATCH /_streams/:topic{.+}',
  id: 'changeSettings',
  summary: 'Change settings, or remove one with `null`',
  metric: 'update_config',
  body: config.extend({ schemaValidate: z.boolean().nullable().transform(Boolean) }).partial(),
  answer: config,
  authorize: ({ session, params }) => session.require('create', `/${params.topic}`),
  async serve({ session, params, body: { kafkaTopic, ...changes } }) {
    const name = `/${params.topic}`
    // What a GET gave can be sent back whole.
    if (kafkaTopic !== undefined && kafkaTopic !== (kafkaNameFor(session, name) ?? null)) {
      throw new PicoError('bad_request', `"kafkaTopic" follows from the name, and cannot change`)
    }
    return configOf(session, await session.alter(name, changes))
  },
})

export const topics: Section = {
  tag: 'Topics',
  base: '/_pico',
  operations: [listTopics, getSettings, changeSettings],
}
