import type { z } from '@picomq/connector-sdk'

/** A settings schema as JSON Schema, with the marks that the SDK's `setting` adds. */
export interface Shape {
  readonly type?: string | string[]
  readonly properties?: Readonly<Record<string, Shape>>
  readonly required?: readonly string[]
  readonly items?: Shape
  readonly default?: unknown
  readonly description?: string
  readonly secret?: boolean
  readonly url?: boolean
  readonly kind?: string
  readonly choices?: readonly string[]
}

export function shapeOf(schema: z.ZodType): Shape {
  return schema.toJSONSchema({ io: 'input', unrepresentable: 'any' }) as Shape
}
