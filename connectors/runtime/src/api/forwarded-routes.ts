import { isJsonObject, type Json, messageOf } from '@picomq/connector-sdk'
import { type Context, Hono } from 'hono'
import type { ContentfulStatusCode } from 'hono/utils/http-status'
import type { ConnectorType } from '../config/definition-schema.js'
import { entryOf } from '../definitions/entry.js'
import type { DefinitionService } from '../definitions/remote.js'
import { type Api, answer, refuse, textOf } from './shared.js'

/** Hands the `configs` routes to the service that holds the definitions, and hides its secrets. */
export function forwardedRoutes(
  { planner }: Api,
  { client }: DefinitionService,
  type: ConnectorType,
): Hono {
  async function shown(value: Json | undefined, key: string): Promise<unknown> {
    if (Array.isArray(value)) return Promise.all(value.map((item) => shown(item, key)))
    if (!isJsonObject(value)) return value
    if ('plugin_config' in value)
      return planner.show(entryOf({ ...value, type, key }, 'the answer'))
    const fields = Object.entries(value).map(async ([name, item]) => [name, await shown(item, key)])
    return Object.fromEntries(await Promise.all(fields))
  }

  async function forward(context: Context): Promise<Response> {
    const { req } = context
    const { pathname, search } = new URL(req.url)
    const body = (await textOf(context)) || undefined
    const headers = { 'content-type': body && 'application/json' }
    const response = await client
      .send({ method: req.method, path: pathname + search, headers, body })
      .catch((error) => refuse(502, messageOf(error)))
    const status = response.status as ContentfulStatusCode
    if (status >= 300)
      refuse(status < 400 ? 502 : status, `${response.request} answered ${status} ${response.text}`)
    if (response.text === '') return context.body(null, 204)
    return answer(context, await shown(response.json(), req.param('key') ?? ''), status)
  }

  return new Hono()
    .on(['GET', 'POST', 'DELETE'], '/:key{[A-Za-z0-9_-]+}/configs', forward)
    .on(['GET', 'PUT'], '/:key{[A-Za-z0-9_-]+}/configs/:version{(?:[0-9]+|active)}', forward)
}
