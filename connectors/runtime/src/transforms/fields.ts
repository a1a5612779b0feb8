import { randomUUID } from 'node:crypto'
import { type Json, setting, z } from '@picomq/connector-sdk'
import {
  jsonValue,
  onObjects,
  type Transform,
  transformSettings,
  transformType,
} from './transform.js'

const computations = {
  date_time: () => new Date().toISOString(),
  timestamp_seconds: () => Math.floor(Date.now() / 1000),
  timestamp_millis: () => Date.now(),
  timestamp_micros: () => Date.now() * 1000,
  timestamp_nanos: () => BigInt(Date.now()) * 1_000_000n,
  uuid_v4: () => randomUUID(),
} satisfies Record<string, () => Json>

type Computed = keyof typeof computations

const field = z.strictObject({
  key: z.string(),
  value: z
    .strictObject({
      static: jsonValue.optional(),
      computed: setting
        .choice(Object.keys(computations) as [Computed])
        .unwrap()
        .optional(),
    })
    .refine((value) => Object.keys(value).length === 1, 'must have either static or computed'),
})

const update = field.extend({
  condition: setting.choice(['always', 'key_exists', 'key_not_exists']),
})

function assigning(fields: readonly z.output<typeof update>[]): Transform {
  return onObjects((object) => {
    const changed = fields
      .filter(
        ({ key, condition }) =>
          condition === 'always' || Object.hasOwn(object, key) === (condition === 'key_exists'),
      )
      .map(({ key, value }) => [
        key,
        value.computed ? computations[value.computed]() : value.static,
      ])
    return { ...object, ...Object.fromEntries(changed) }
  })
}

export const addFields = transformType({
  settings: transformSettings({ fields: z.array(field) }),
  build: ({ fields }) =>
    assigning(fields.map((each) => ({ ...each, condition: 'key_not_exists' }))),
})

export const updateFields = transformType({
  settings: transformSettings({ fields: z.array(update) }),
  build: ({ fields }) => assigning(fields),
})

export const unwrapEnvelope = transformType({
  settings: transformSettings({ field: setting.text() }),
  build: ({ field }) =>
    onObjects((object) => (Object.hasOwn(object, field) ? (object[field] ?? null) : object)),
})
