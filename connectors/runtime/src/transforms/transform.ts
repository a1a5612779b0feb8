import {
  isJsonObject,
  type Json,
  type JsonObject,
  type Payload,
  type Schema,
  setting,
  z,
} from '@picomq/connector-sdk'

/** What a transform gives for a record that is to go no further. */
export const dropped: unique symbol = Symbol('dropped')

export interface Transform {
  /** It removes data, which a source's dead letters must then not hold. */
  readonly redacts?: boolean
  schemaAfter(schema: Schema): Schema
  /** Leaves `payload` as it is, since a rejected record is stored unchanged. */
  apply(payload: Payload, schema: Schema): Payload | typeof dropped
}

export interface TransformType<Settings extends z.ZodObject = z.ZodObject> {
  readonly settings: Settings
  /** `folder` is what paths are relative to. */
  build(settings: z.output<Settings>, folder: string): Transform | Promise<Transform>
}

export function transformType<Settings extends z.ZodObject>(
  type: TransformType<Settings>,
): TransformType {
  return type
}

export function transformSettings<Fields extends z.ZodRawShape>(fields: Fields) {
  return z.object({ enabled: setting.flag(true), ...fields })
}

/** A transform of JSON objects, which lets any other payload pass. */
export function onObjects(change: (object: JsonObject) => Payload): Transform {
  return {
    schemaAfter: (schema) => schema,
    apply: (payload) => (isJsonObject(payload) ? change(payload) : payload),
  }
}

/** A value from a definition, as JSON. TOML's dates become text. */
export const jsonValue = z
  .custom<unknown>((value) => value !== undefined, 'is required')
  .transform(function plain(value): Payload {
    if (value instanceof Date) return value.toISOString()
    if (Array.isArray(value)) return value.map(plain) as Payload
    if (!isJsonObject(value)) return value as Payload
    return Object.fromEntries(
      Object.entries(value).map(([name, item]) => [name, plain(item)]),
    ) as Payload
  })

/** The value at a path such as `items.0.sku`. */
export function valueAt(payload: Payload, path: string): Json | undefined {
  let value: unknown = payload
  for (const step of path.split('.')) {
    const has = Array.isArray(value)
      ? /^\d+$/.test(step)
      : isJsonObject(value) && Object.hasOwn(value, step)
    value = has ? (value as Record<string, unknown>)[step] : undefined
  }
  return value as Json | undefined
}
