// The Confluent-compatible registry. Serializers send keys and parameters that it does not know, so
// it refuses only those whose loss would change what a schema means.
import { PicoError } from '@picomq/common'
import {
  type NewSchema,
  type RegisteredSchema,
  type Registry,
  RegistryError,
  type RegistryErrorCode,
  type RegistrySetting,
  type RegistryView,
  type SchemaBody,
  type VersionRef,
} from '@picomq/server'
import { z } from 'zod'
import { picoErrors } from '../exchange/refusals.js'
import { shown } from '../exchange/values.js'
import { type Operation, operation, type RouteContext, type Section } from './operation.js'
import { text } from './router.js'

/** The HTTP status is the first three digits. */
const errorCodes = {
  subject_not_found: 40401,
  version_not_found: 40402,
  schema_not_found: 40403,
  not_soft_deleted: 40405,
  no_subject_config: 40408,
  no_subject_mode: 40409,
  incompatible: 409,
  invalid_schema: 42201,
  invalid_version: 42202,
  invalid_level: 42203,
  invalid_mode: 42204,
  not_permitted: 42205,
  still_referenced: 42206,
  invalid_subject: 42208,
} as const satisfies Record<RegistryErrorCode, number>

const schemaTypes = ['AVRO', 'JSON', 'PROTOBUF'] as const
const given = z.string().optional()
const flag = given.transform((word) => word?.toLowerCase() === 'true')
const query = z.object({
  deleted: flag,
  permanent: flag,
  verbose: flag,
  defaultToGlobal: flag,
  latestOnly: flag,
  force: flag,
  offset: z.coerce.number().int().min(0).default(0),
  limit: z.coerce.number().int().default(-1),
  format: given,
  subjectPrefix: given,
})

/** As in Confluent's registry. */
const searchLimitMax = 1000

const isBlank = (value: unknown): boolean =>
  !value || (typeof value === 'object' && Object.values(value).every(isBlank))
const unsupported = z.unknown().refine(isBlank, 'is not supported').optional()
/** Java's client sends 0 or -1 for none. */
const ownNumber = z
  .int()
  .nullish()
  .transform((number) => (number && number > 0 ? number : undefined))

const schemaBody = z
  .object({
    schemaType: z
      .string()
      .nullish()
      .transform((type) => type?.toUpperCase() || 'AVRO')
      .pipe(z.enum(schemaTypes)),
    schema: z.string(),
    id: ownNumber,
    version: ownNumber,
    ruleSet: unsupported,
    metadata: unsupported,
    references: z
      .array(z.object({ name: z.string(), subject: z.string(), version: z.int() }))
      .nullish(),
  })
  .transform((it) => ({
    type: it.schemaType,
    text: it.schema,
    references: it.references ?? [],
    id: it.id,
    version: it.version,
  }))
const takesSchema = { body: schemaBody, code: 'invalid_schema' } as const
const levelBody = z.object({
  compatibility: z.string(),
  alias: unsupported,
  compatibilityGroup: unsupported,
  defaultMetadata: unsupported,
  overrideMetadata: unsupported,
  defaultRuleSet: unsupported,
  overrideRuleSet: unsupported,
})
const takesLevel = { body: levelBody, code: 'invalid_level' } as const
const takesMode = { body: z.object({ mode: z.string() }), code: 'invalid_mode' } as const

interface RegistryCall<Body> extends z.infer<typeof query> {
  readonly registry: Registry
  readonly view: RegistryView
  readonly subject: string
  /** The subject, or `null` in a route that is about the global config. */
  readonly scope: string | null
  readonly version: VersionRef
  readonly id: number
  readonly body: Body
}

/** `serve` gives what to answer: a string as it is, and anything else as JSON. */
function on<Body>(
  route: string,
  serve: (call: RegistryCall<Body>) => unknown,
  takes?: { body: z.ZodType<Body>; code: RegistryErrorCode },
): Operation {
  return operation({
    route,
    metric: 'registry',
    query,
    body: takes?.body,
    badField: takes && ((message) => new RegistryError(takes.code, message)),
    authorize: takes && (({ session }) => session.require('head')),
    async serve({ context, session, params, query, body }) {
      const { subject, version = 'latest', id = '0' } = params as Partial<Record<string, string>>
      const result = await serve({
        ...query,
        registry: session.registry,
        view: { deleted: query.deleted, serialized: query.format === 'serialized' },
        subject: subject ?? '',
        scope: subject ?? null,
        version: versionIn(version),
        id: idIn(id),
        body,
      })
      return send(context, 200, result)
    },
  })
}

const version = '/subjects/:subject/versions/:version'

const operations = [
  on('GET ', () => ({})),
  on('GET /schemas', async (it) => {
    const limit = it.limit > 0 ? Math.min(it.limit, searchLimitMax) : searchLimitMax
    const { latestOnly, offset, view } = it
    const search = { ...view, subjectPrefix: prefixOf(it), latestOnly, offset, limit }
    return (await it.registry.search(search)).map(versionOf)
  }),
  on('GET /schemas/types', () => schemaTypes),
  on('GET /schemas/ids/:id', async (it) => bodyOf(await it.registry.schema(it.id, it.view))),
  on('GET /schemas/ids/:id/schema', async (it) => (await it.registry.schema(it.id, it.view)).text),
  on('GET /schemas/ids/:id/versions', (it) => it.registry.usesOf(it.id, it.view)),
  on('GET /schemas/ids/:id/subjects', async (it) => [
    ...new Set((await it.registry.usesOf(it.id, it.view)).map(({ subject }) => subject)),
  ]),

  on('GET /subjects', async (it) =>
    (await it.registry.subjects(it.view))
      .filter((subject) => subject.startsWith(prefixOf(it)))
      .slice(it.offset, it.limit > 0 ? it.offset + it.limit : undefined),
  ),
  on('POST /subjects/:subject', lookUp, takesSchema),
  on('DELETE /subjects/:subject', (it) => remove(it, undefined)),
  on('GET /subjects/:subject/versions', (it) => it.registry.versions(it.subject, it.view)),
  on('POST /subjects/:subject/versions', register, takesSchema),
  on(`GET ${version}`, async (it) => versionOf(await find(it))),
  on(`GET ${version}/schema`, async (it) => (await find(it)).text),
  on(`GET ${version}/referencedby`, (it) => it.registry.referrers(it.subject, it.version)),
  on(`DELETE ${version}`, async (it) => (await remove(it, it.version))[0]),

  on('POST /compatibility/subjects/:subject/versions', (it) => test(it, undefined), takesSchema),
  on(`POST /compatibility${version}`, (it) => test(it, it.version), takesSchema),

  ...['', '/:subject'].flatMap((scope) => [
    on(`GET /config${scope}`, async (it) => ({
      compatibilityLevel: await get(it, 'compatibility'),
    })),
    on(
      `PUT /config${scope}`,
      async (it) => ({ compatibility: await set(it, 'compatibility', it.body.compatibility) }),
      takesLevel,
    ),
    on(`DELETE /config${scope}`, async (it) => ({
      compatibilityLevel: await it.registry.clear('compatibility', it.scope),
    })),
    on(`GET /mode${scope}`, async (it) => ({ mode: await get(it, 'mode') })),
    on(
      `PUT /mode${scope}`,
      async (it) => ({ mode: await set(it, 'mode', it.body.mode) }),
      takesMode,
    ),
    on(`DELETE /mode${scope}`, async (it) => ({ mode: await it.registry.clear('mode', it.scope) })),
  ]),
]

export const registry: Section = {
  tag: 'Registry',
  base: '/_pico/_registry',
  operations: operations.flatMap((each) => [each, { ...each, route: `${each.route}/` }]),
  ignoresUnknown: true,
  hidesMethods: true,
  noRoute: ({ method, path }) =>
    new PicoError('not_found', `the registry has no route ${method} ${shown(path)}`),
  refuse(error, context) {
    const known = error instanceof RegistryError || error instanceof PicoError
    if (!known || error.code === 'internal') return undefined
    const code = error instanceof RegistryError ? errorCodes[error.code] : picoErrors[error.code][0]
    const status = Number(String(code).slice(0, 3))
    return send(context, status, { error_code: code, message: error.message })
  },
}

function send(context: RouteContext, status: number, answer: unknown): Response {
  const body = typeof answer === 'string' ? answer : JSON.stringify(answer)
  return text(context, status, 'application/vnd.schemaregistry.v1+json', body)
}

function versionIn(text: string): VersionRef {
  if (text.toLowerCase() === 'latest' || text === '-1') return 'latest'
  if (/^0*[1-9]\d{0,8}$/.test(text)) return Number(text)
  throw new RegistryError('invalid_version', `${shown(text)} is not a number from 1, or "latest"`)
}

function idIn(text: string): number {
  if (/^\d{1,10}$/.test(text)) return Number(text)
  throw new RegistryError('schema_not_found', `schema ${shown(text)} does not exist`)
}

/** `:*:` stands for every context, and there is only one. */
function prefixOf(it: RegistryCall<unknown>): string {
  return it.subjectPrefix?.replace(':*:', '') ?? ''
}

function get(it: RegistryCall<unknown>, setting: RegistrySetting): Promise<string> {
  return it.registry.setting(setting, it.scope, { orGlobal: it.defaultToGlobal })
}

function set(it: RegistryCall<unknown>, setting: RegistrySetting, value: string): Promise<string> {
  return it.registry.set(setting, it.scope, { value, force: it.force })
}

function find(it: RegistryCall<unknown>): Promise<RegisteredSchema> {
  return it.registry.version(it.subject, it.version, it.view)
}

async function lookUp(it: RegistryCall<SchemaBody>): Promise<object> {
  return versionOf(await it.registry.lookUp(it.subject, it.body, it.view))
}

async function register(it: RegistryCall<NewSchema>): Promise<object> {
  return { id: (await it.registry.register(it.subject, it.body)).id }
}

function remove(it: RegistryCall<unknown>, version: VersionRef | undefined): Promise<number[]> {
  return it.registry.delete(it.subject, version, { permanent: it.permanent })
}

async function test(it: RegistryCall<SchemaBody>, version?: VersionRef): Promise<object> {
  const messages = await it.registry.obstacles(it.subject, it.body, version)
  return { is_compatible: messages.length === 0, ...(it.verbose && { messages }) }
}

function bodyOf({ type, text, references }: SchemaBody): object {
  return { schemaType: type, schema: text, ...(references.length > 0 && { references }) }
}

function versionOf(schema: RegisteredSchema): object {
  return { subject: schema.subject, version: schema.version, id: schema.id, ...bodyOf(schema) }
}
