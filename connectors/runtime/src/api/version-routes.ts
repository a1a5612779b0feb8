import { type Json, stringifyJson } from '@picomq/connector-sdk'
import { type Context, Hono } from 'hono'
import pLimit from 'p-limit'
import type { ConnectorType } from '../config/definition-schema.js'
import { mask } from '../config/secrets.js'
import { type Entry, entryOf } from '../definitions/entry.js'
import type { DefinitionFolder } from '../definitions/folder.js'
import { type Api, answer, badRequest, bodyOf, noSuch, refuse } from './shared.js'

/** Sinks and sources share the file of active versions. */
const oneAtATime = pLimit(1)

/** The versions of each definition, kept in the folder. */
export function versionRoutes(
  { planner }: Api,
  definitions: DefinitionFolder,
  type: ConnectorType,
): Hono {
  const keyOf = ({ req }: Context): string => req.param('key') ?? ''
  const shown = async (entry: Entry): Promise<object> => ({
    ...(await planner.show(entry)),
    active: entry.active,
  })

  async function anyVersions(context: Context): Promise<Entry[]> {
    const own = (await definitions.entries()).filter(
      (entry) => entry.type === type && entry.key === keyOf(context),
    )
    return own.sort((a, b) => a.version - b.version)
  }

  async function versions(context: Context): Promise<Entry[]> {
    const found = await anyVersions(context)
    return found.length > 0 ? found : noSuch({ type, key: keyOf(context) })
  }

  async function version(context: Context, wanted: unknown): Promise<Entry> {
    if (wanted === undefined) refuse(400, 'version is required')
    const found = (await versions(context)).find((entry) =>
      wanted === 'active' ? entry.active : String(entry.version) === String(wanted),
    )
    return found ?? refuse(404, `the ${type} "${keyOf(context)}" has no version ${wanted}`)
  }

  async function add(context: Context): Promise<Entry> {
    const { active: _, ...given } = await bodyOf(context)
    if (
      [`"${mask}"`, `:${mask}@`, `/${mask}"`, `?${mask}"`].some((hidden) =>
        stringifyJson(given as Json).includes(hidden),
      )
    ) {
      refuse(400, `a secret is still ${mask}: give its value, or name a variable that holds it`)
    }
    return oneAtATime(async () => {
      const earlier = await anyVersions(context)
      const table = {
        ...given,
        type,
        key: keyOf(context),
        version: (earlier.at(-1)?.version ?? -1) + 1,
      }
      const entry = await Promise.resolve()
        .then(() => entryOf(table, 'the definition'))
        .catch(badRequest)
      await planner.plan(entry).catch(badRequest)
      // Otherwise the new version, being the highest, would take over at the next start.
      const active = earlier.find((each) => each.active)
      await definitions.activate(active ?? entry)
      await definitions.add(entry)
      return { ...entry, active: active === undefined }
    })
  }

  return new Hono()
    .get('/:key/configs', async (context) =>
      answer(context, await Promise.all((await versions(context)).map(shown))),
    )
    .get('/:key/configs/:version', async (context) => {
      return answer(context, await shown(await version(context, context.req.param('version'))))
    })
    .post('/:key/configs', async (context) => answer(context, await shown(await add(context)), 201))
    .put('/:key/configs/active', async (context) => {
      const body = await bodyOf(context)
      await oneAtATime(async () => definitions.activate(await version(context, body.version)))
      return context.body(null, 204)
    })
    .delete('/:key/configs', (context) =>
      oneAtATime(async () => {
        const entry = await version(context, context.req.query('version'))
        if (entry.active) refuse(409, `version ${entry.version} is active; activate another first`)
        await definitions.remove(entry)
        return context.body(null, 204)
      }),
    )
}
