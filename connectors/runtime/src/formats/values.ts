// Checks a JSON value against the type of a field. `path` names the field in the rejection.
import {
  isJsonNumber,
  isJsonObject,
  type Json,
  type JsonObject,
  jsonNumber,
  messageOf,
  RejectedError,
} from '@picomq/connector-sdk'
import type { Converter, ConverterOptions } from './converter.js'

type Given = Json | undefined

export function misfit(path: string, wanted: string): never {
  throw new RejectedError(`${path || 'the payload'} must be ${wanted}`)
}

export function join(path: string, step: string | number): string {
  return path ? `${path}.${step}` : String(step)
}

/** A string of digits counts, since that is how other programs write 64-bit integers. */
export function integerOf(
  value: Given,
  path: string,
  type: { bits: number; signed: boolean },
): bigint {
  const text = isJsonNumber(value) || typeof value === 'string' ? String(value) : ''
  const digits = /^(-?\d{1,20})(\.0+)?$/.exec(text)?.[1]
  const wrap = type.signed ? BigInt.asIntN : BigInt.asUintN
  if (digits !== undefined && wrap(type.bits, BigInt(digits)) === BigInt(digits))
    return BigInt(digits)
  misfit(
    path,
    `a whole number that fits ${type.signed ? 'a signed' : 'an unsigned'} ${type.bits}-bit field`,
  )
}

/** A fraction takes the nearest float. A whole number must stay what it is, and any number finite. */
export function floatOf(value: Given, path: string, bits = 64): number {
  if (typeof value === 'string' && /^(NaN|-?Infinity)$/.test(value)) return Number(value)
  const text = isJsonNumber(value) ? String(value) : misfit(path, 'a number')
  const stored = bits === 32 ? Math.fround(Number(text)) : Number(text)
  const fits = Number.isFinite(stored) && (!/^-?\d+$/.test(text) || BigInt(stored) === BigInt(text))
  return fits ? stored : misfit(path, `a number that fits a ${bits}-bit float`)
}

export function stringOf(value: Given, path: string): string {
  return typeof value === 'string' ? value : misfit(path, 'a string')
}

export function booleanOf(value: Given, path: string): boolean {
  return typeof value === 'boolean' ? value : misfit(path, 'true or false')
}

export function bytesOf(value: Given, path: string): Buffer {
  const isBase64 = typeof value === 'string' && /^[\w+/-]*={0,2}$/.test(value)
  return isBase64 ? Buffer.from(value, 'base64') : misfit(path, 'bytes in base64')
}

export function arrayOf(value: Given, path: string): Json[] {
  return Array.isArray(value) ? value : misfit(path, 'an array')
}

export function objectOf(value: Given, path: string): JsonObject {
  return isJsonObject(value) ? value : misfit(path, 'an object')
}

/** Looks up the fields of an object whose schema has `names`. */
export function fieldsOf(
  value: Given,
  path: string,
  { names, strict }: ConverterOptions & { names: readonly string[] },
): (name: string) => Given {
  const object = objectOf(value, path)
  const extra = strict ? Object.keys(object).find((name) => !names.includes(name)) : undefined
  if (extra !== undefined) throw new RejectedError(`${join(path, extra)} is not in the schema`)
  return (name) => (Object.hasOwn(object, name) ? object[name] : undefined)
}

/** JSON has no NaN or infinity, so they become text. */
export function numberJson(value: number | bigint): Json {
  return typeof value === 'bigint'
    ? jsonNumber(String(value))
    : Number.isFinite(value)
      ? value
      : String(value)
}

/** Turns whatever a library throws about a value into a rejection. */
export function rejecting(format: string, converter: Converter): Converter {
  const guarded =
    <From, To>(step: (from: From) => To, failure: string) =>
    (from: From): To => {
      try {
        return step(from)
      } catch (cause) {
        throw new RejectedError(`${failure} ${format}: ${messageOf(cause)}`, { cause })
      }
    }
  return {
    decode: guarded(converter.decode, 'cannot be read as'),
    encode: guarded(converter.encode, 'cannot be written as'),
  }
}
