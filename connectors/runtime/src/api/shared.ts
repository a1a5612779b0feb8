import { isJsonObject, type Json, messageOf, parseJson, stringifyJson } from '@picomq/connector-sdk'
import type { Context } from 'hono'
import { HTTPException } from 'hono/http-exception'
import type { ContentfulStatusCode } from 'hono/utils/http-status'
import type { Table } from '../config/files.js'
import { tableOf } from '../config/json-table.js'
import type { Identity } from '../definitions/entry.js'
import type { Metrics } from '../observe/metrics.js'
import type { Fleet } from '../running/fleet.js'
import type { Services } from '../services.js'

const bodyBytesMax = 1024 * 1024

export interface Api extends Services {
  readonly fleet: Fleet
  readonly metrics: Metrics
}

export function refuse(status: ContentfulStatusCode, message: string): never {
  throw new HTTPException(status, { message })
}

export function badRequest(error: unknown): never {
  refuse(400, messageOf(error))
}

export function noSuch({ type, key }: Identity): never {
  refuse(404, `there is no ${type} "${key}"`)
}

/** A definition may hold a 64-bit integer, which Hono's own `json` cannot write. */
export function answer(
  context: Context,
  value: unknown,
  status: ContentfulStatusCode = 200,
): Response {
  return context.body(stringifyJson(value as Json), status, { 'content-type': 'application/json' })
}

function parseOrRefuse(text: string): Json {
  try {
    return parseJson(text)
  } catch (error) {
    badRequest(error)
  }
}

export async function textOf({ req }: Context): Promise<string> {
  const parts: Uint8Array[] = []
  let bytes = 0
  for await (const part of req.raw.body?.values({ preventCancel: true }) ?? []) {
    bytes += part.length
    if (bytes > bodyBytesMax) refuse(413, 'the body is over 1 MiB')
    parts.push(part)
  }
  return Buffer.concat(parts).toString()
}

export async function bodyOf(context: Context): Promise<Table> {
  const body = parseOrRefuse(await textOf(context))
  return isJsonObject(body)
    ? (tableOf(body) as Table)
    : refuse(400, 'the body must be a JSON object')
}
