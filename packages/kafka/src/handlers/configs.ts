import type { Topic, TopicChanges } from '@picomq/server'
import type { Call, Handler } from '../call.js'
import { about, KafkaError } from '../errors.js'
import type { AlterConfigs, DescribeConfigs, IncrementalAlterConfigs } from '../messages/index.js'
import { mapPaced } from '../paced.js'
import type { ItemOf, RequestOf, ResponseOf } from '../wire/api.js'
import { existingName } from './lookup.js'
import {
  type ConfigEntry,
  changesOf,
  configNames,
  describeSettings,
  itemsOf,
} from './topic-configs.js'

const resource = { topic: 2, broker: 4, brokerLogger: 8 } as const
const operation = { set: 0, delete: 1, append: 2, subtract: 3 } as const

interface Resource {
  readonly resourceType: number
  readonly resourceName: string
}

type Edit = ItemOf<ItemOf<RequestOf<typeof IncrementalAlterConfigs>['resources']>['configs']>

export const describeConfigs: Handler<typeof DescribeConfigs> = async (request, call) => ({
  results: await mapPaced(request.resources, async (wanted) => ({
    ...wanted,
    ...(await call.attempt(about.config, async () => {
      const { resourceType, configurationKeys: keys } = wanted
      if (resourceType === resource.broker || resourceType === resource.brokerLogger) return {}
      const configs = describeSettings(await call.session.topic(topicOf(wanted)))
        .filter(({ name }) => !keys?.length || keys.includes(name))
        .map(({ documentation, ...config }) => ({
          ...config,
          documentation: request.includeDocumentation ? documentation : null,
        }))
      return { configs }
    })),
  })),
})

/** Whatever is not named goes back to its default. */
export const alterConfigs: Handler<typeof AlterConfigs> = (request, call) =>
  alter(request, call, ({ configs }) => [
    ...configNames.map((name) => ({ name, value: null })),
    ...configs,
  ])

export const incrementalAlterConfigs: Handler<typeof IncrementalAlterConfigs> = (request, call) =>
  alter(request, call, ({ configs }, topic) => configs.map((edit) => applied(edit, topic)))

async function alter<Wanted extends Resource>(
  { resources, validateOnly }: { resources: readonly Wanted[]; validateOnly: boolean },
  call: Call,
  entriesOf: (wanted: Wanted, topic: Topic) => ConfigEntry[],
): Promise<ResponseOf<typeof AlterConfigs>> {
  const { session } = call
  const responses = await mapPaced(resources, async (wanted) => ({
    ...wanted,
    ...(await call.attempt(about.config, async () => {
      const name = topicOf(wanted)
      session.require('create', name)
      const topic = await session.topic(name)
      const changes = differences(changesOf(entriesOf(wanted, topic), topic), topic)
      if ((changes.retentionMs ?? changes.retentionBytes ?? null) !== null)
        session.require('trim', name)
      if (!validateOnly && Object.keys(changes).length > 0) await session.alter(name, changes)
      return {}
    })),
  }))
  return { responses }
}

function topicOf({ resourceType, resourceName }: Resource): string {
  if (resourceType === resource.topic) return existingName(resourceName)
  throw new KafkaError('INVALID_REQUEST', 'only topics have settings')
}

function differences(changes: TopicChanges, topic: Topic): TopicChanges {
  return Object.fromEntries(
    Object.entries(changes).filter(([key, value]) => topic[key as keyof Topic] !== value),
  )
}

function applied({ name, value, configOperation }: Edit, topic: Topic): ConfigEntry {
  if (configOperation === operation.set) return { name, value }
  if (configOperation === operation.delete) return { name, value: null }
  const appends = configOperation === operation.append
  if (name !== 'cleanup.policy' || !(appends || configOperation === operation.subtract)) {
    throw new KafkaError('INVALID_CONFIG', `${name} can only be set or deleted`)
  }
  const before = itemsOf(describeSettings(topic).find((one) => one.name === name)?.value ?? '')
  const given = itemsOf(value ?? '')
  const after = appends ? [...before, ...given] : before.filter((item) => !given.includes(item))
  return { name, value: after.join() }
}
