import {
  isJsonObject,
  type Json,
  payloadJson,
  RejectedError,
  type Schema,
  setting,
  z,
} from '@picomq/connector-sdk'
import { locate, readText } from '../config/files.js'
import type { Converter } from '../formats/converter.js'
import { type Transform, transformSettings, transformType } from './transform.js'

type Format = 'avro' | 'proto' | 'flatbuffer'

const optionalText = setting.text().optional()

function convertSettings<Fields extends z.ZodRawShape>(format: Format, own: Fields) {
  const aliases = { avro: {}, proto: { protobuf: format }, flatbuffer: { flat_buffer: format } }[
    format
  ]
  const side = setting.choice<Schema>(['json', format], aliases as Record<string, Schema>).unwrap()
  const options = z.strictObject({
    strict_mode: setting.flag(true),
    pretty_json: setting.flag(false),
    include_metadata: setting.flag(false),
  })
  return transformSettings({
    source_format: side,
    target_format: side,
    schema_path: optionalText,
    include_paths: z.array(z.string()).default([]),
    field_mappings: z.record(z.string(), z.string()).default({}),
    conversion_options: options.prefault({}),
    ...own,
  })
}

type Common = z.output<ReturnType<typeof convertSettings<Record<never, never>>>>

/** For `.superRefine`: there is a conversion to make, and just one of `sources` gives its schema. */
function needing(...sources: string[]) {
  return (given: Record<string, unknown>, context: z.RefinementCtx): void => {
    if (given.source_format === given.target_format) {
      context.addIssue({
        code: 'custom',
        path: ['target_format'],
        message: 'must differ from source_format',
      })
    }
    if (sources.filter((name) => given[name] !== undefined).length !== 1) {
      context.addIssue({ code: 'custom', message: `needs just one of ${sources.join(', ')}` })
    }
  }
}

function converting(settings: Common, converter: Converter): Transform {
  const { source_format: source, target_format: target } = settings
  const newNames = new Map(Object.entries(settings.field_mappings))
  const renamed = (value: Json): Json => {
    if (newNames.size === 0 || !isJsonObject(value)) return value
    const fields = new Map<string, Json | undefined>()
    for (const [name, item] of Object.entries(value)) {
      const to = newNames.get(name) ?? name
      if (fields.has(to)) throw new RejectedError(`field_mappings gives two fields the name ${to}`)
      fields.set(to, item)
    }
    return Object.fromEntries(fields)
  }
  const takes = (schema: Schema): boolean =>
    schema === source || schema === 'raw' || (schema === 'text' && source === 'json')
  return {
    schemaAfter: (schema) => (takes(schema) ? target : schema),
    apply(payload, schema) {
      if (payload === null || !takes(schema)) return payload
      if (source === 'json') return converter.encode(renamed(payloadJson(payload, schema)))
      // What is not bytes has been decoded through the registry.
      const value = renamed(payload instanceof Uint8Array ? converter.decode(payload) : payload)
      const marked = settings.conversion_options.include_metadata && isJsonObject(value)
      return marked ? { ...value, pico_source_format: source } : value
    },
  }
}

const optionsOf = ({ conversion_options }: Common) => ({ strict: conversion_options.strict_mode })
const includesOf = ({ include_paths }: Common, folder: string): string[] =>
  include_paths.map((path) => locate(folder, path))

export const avroConvert = transformType({
  settings: convertSettings('avro', { schema_json: optionalText }).superRefine(
    needing('schema_path', 'schema_json'),
  ),
  async build(settings, folder) {
    const { avroConverter } = await import('../formats/avro.js')
    const schema =
      settings.schema_json ?? (await readText(locate(folder, settings.schema_path ?? '')))
    return converting(settings, avroConverter(schema, optionsOf(settings)))
  },
})

export const protoConvert = transformType({
  settings: convertSettings('proto', {
    message_type: optionalText,
    descriptor_set: z.union([z.string(), z.array(z.int().min(0).max(255))]).optional(),
    schema_registry_url: setting.url().optional(),
  }).superRefine(needing('schema_path', 'descriptor_set', 'schema_registry_url')),
  async build(settings, folder) {
    const { loadMessageType } = await import('../formats/proto-schema.js')
    const { protoConverter } = await import('../formats/proto.js')
    const { schema_path: file, descriptor_set: set } = settings
    const type = await loadMessageType({
      file: file && locate(folder, file),
      includes: includesOf(settings, folder),
      descriptorSet: typeof set === 'string' ? locate(folder, set) : set,
      url: settings.schema_registry_url,
      messageType: settings.message_type,
    })
    return converting(settings, protoConverter(type, optionsOf(settings)))
  },
})

export const flatbufferConvert = transformType({
  settings: convertSettings('flatbuffer', { root_table_name: optionalText }).superRefine(
    needing('schema_path'),
  ),
  async build(settings, folder) {
    const { flatBuffersConverter, loadFlatSchema } = await import('../formats/flatbuffers/index.js')
    const file = locate(folder, settings.schema_path ?? '')
    const schema = await loadFlatSchema(
      file,
      includesOf(settings, folder),
      settings.root_table_name,
    )
    return converting(settings, flatBuffersConverter(schema, optionsOf(settings)))
  },
})
