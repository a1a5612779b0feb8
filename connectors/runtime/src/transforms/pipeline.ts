import { FatalError, parseSettings } from '@picomq/connector-sdk'
import { naming, type Table } from '../config/files.js'
import { avroConvert, flatbufferConvert, protoConvert } from './convert.js'
import { addFields, unwrapEnvelope, updateFields } from './fields.js'
import { dropRecords, filterFields } from './filter.js'
import { deleteFields } from './redact.js'
import { dropped, type Transform, type TransformType } from './transform.js'

/** A definition's transforms, as one. */
export interface Pipeline extends Transform {
  /** The steps up to the last that redacts, if any does. */
  readonly redaction: Transform | undefined
  readonly afterRedaction: Transform
}

const types = new Map(
  Object.entries({
    add_fields: addFields,
    update_fields: updateFields,
    delete_fields: deleteFields,
    filter_fields: filterFields,
    drop_records: dropRecords,
    unwrap_envelope: unwrapEnvelope,
    avro_convert: avroConvert,
    proto_convert: protoConvert,
    flatbuffer_convert: flatbufferConvert,
  }),
)

/** Checks every transform, and gives those that are enabled, in order. */
export function parseTransforms(
  tables: Record<string, Table>,
): { name: string; type: TransformType; settings: Table }[] {
  const parsed = Object.entries(tables).map(([name, table]) => {
    const type = types.get(name)
    if (!type)
      throw new FatalError(`transforms.${name}: must be one of ${[...types.keys()].join(', ')}`)
    return { name, type, settings: parseSettings(type.settings, table, ['transforms', name]) }
  })
  return parsed.filter(({ settings }) => settings.enabled)
}

export async function buildTransforms(
  tables: Record<string, Table>,
  folder: string,
): Promise<Pipeline> {
  const steps: Transform[] = []
  for (const { name, type, settings } of parseTransforms(tables)) {
    steps.push(await naming(`transforms.${name}`, () => type.build(settings, folder)))
  }
  const redacting = steps.findLastIndex(({ redacts }) => redacts) + 1
  return {
    ...chained(steps),
    redaction: redacting > 0 ? chained(steps.slice(0, redacting)) : undefined,
    afterRedaction: chained(steps.slice(redacting)),
  }
}

function chained(steps: readonly Transform[]): Transform {
  return {
    schemaAfter: (schema) => steps.reduce((before, step) => step.schemaAfter(before), schema),
    apply(given, givenSchema) {
      let [payload, schema] = [given, givenSchema]
      for (const step of steps) {
        const result = step.apply(payload, schema)
        if (result === dropped) return dropped
        payload = result
        schema = step.schemaAfter(schema)
      }
      return payload
    },
  }
}
