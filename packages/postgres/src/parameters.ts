// How libpq, the library under psql, finds the parameters of a connection.
import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { PicoError } from '@picomq/common'

export type Parameters = Map<string, string>

/** The variable that gives each parameter its default. */
const variables = {
  host: 'PGHOST',
  hostaddr: 'PGHOSTADDR',
  port: 'PGPORT',
  dbname: 'PGDATABASE',
  user: 'PGUSER',
  password: 'PGPASSWORD',
  options: 'PGOPTIONS',
  application_name: 'PGAPPNAME',
  connect_timeout: 'PGCONNECT_TIMEOUT',
  target_session_attrs: 'PGTARGETSESSIONATTRS',
  load_balance_hosts: 'PGLOADBALANCEHOSTS',
  channel_binding: 'PGCHANNELBINDING',
  require_auth: 'PGREQUIREAUTH',
  gssencmode: 'PGGSSENCMODE',
  sslmode: 'PGSSLMODE',
  sslnegotiation: 'PGSSLNEGOTIATION',
  sslrootcert: 'PGSSLROOTCERT',
  sslcert: 'PGSSLCERT',
  sslkey: 'PGSSLKEY',
  sslcrl: 'PGSSLCRL',
  sslcrldir: 'PGSSLCRLDIR',
}

export const refusal = (message: string): PicoError => new PicoError('bad_request', message)

/** The URL's parameters, then those of its service, then the environment's. Names are lower case. */
export function parametersOf(url: string, env: NodeJS.ProcessEnv): Parameters {
  const parameters = readUrl(url)
  const service = parameters.get('service') ?? env.PGSERVICE
  parameters.delete('service')
  const defaults = [
    ...(service ? readService(service, env) : []),
    ...Object.entries(variables).map(([name, variable]) => [name, env[variable]] as const),
  ]
  for (const [name, value] of defaults) {
    if (value && !parameters.has(name)) parameters.set(name, value)
  }
  return parameters
}

/** No refusal repeats the URL. `new URL` would not do, since a URL may list several hosts. */
function readUrl(url: string): Parameters {
  const parts = /^postgres(?:ql)?:\/\/(?:([^/?]*)@)?([^/?@]*)(?:\/([^?]*))?(?:\?(.*))?$/i.exec(url)
  if (!parts) throw refusal('a Postgres URL looks like postgres://user:password@host:5432/database')
  const [, credentials, authority = '', dbname = '', query = ''] = parts
  const hosts = authority.split(',').map((host) => /^(?:\[(.*)\]|([^:]*))(?::(\d*))?$/.exec(host))
  // Each means that a password holds a bare `/` or `?`, and that some of it would be shown.
  const hasStrayAt = dbname.includes('@') || (!credentials && /^[^=]*@/.test(query))
  if (hosts.includes(null) || hasStrayAt) {
    throw refusal(
      'a Postgres URL needs a numeric port, and any / ? or @ in its values written as %2F, %3F or %40',
    )
  }

  const [user, password] = splitAt(':', credentials ?? '')
  const host = hosts.map((each) => each?.[1] ?? each?.[2]).join()
  const port = hosts.map((each) => each?.[3]).join()
  const pairs = Object.entries({ user, password, host, port, dbname }).filter(([, text]) => text)
  for (const pair of query.split('&').filter(Boolean)) {
    const [name, value] = splitAt('=', pair)
    if (value === undefined) throw refusal('each parameter of a Postgres URL needs = and a value')
    pairs.push([name, value])
  }
  return new Map(pairs.map(([name, value = '']) => [decode(name).toLowerCase(), decode(value)]))
}

function readService(name: string, env: NodeJS.ProcessEnv): [string, string | undefined][] {
  const own = env.PGSERVICEFILE ?? join(env.HOME ?? homedir(), '.pg_service.conf')
  const shared = join(env.PGSYSCONFDIR ?? '/etc/postgresql-common', 'pg_service.conf')
  for (const file of [own, shared].filter(existsSync)) {
    const sections = readFileSync(file, 'utf8').split(/^\s*\[/m)
    const section = sections.find((text) => text.startsWith(`${name}]`))
    if (section === undefined) continue
    const lines = section.split('\n').map((line) => line.trim())
    return lines.filter((line) => /^\w+=/.test(line)).map((line) => splitAt('=', line))
  }
  throw refusal(`the service "${name}" of a Postgres URL is not in ${own}`)
}

export function splitAt(separator: string, text: string): [string, string | undefined] {
  const at = text.indexOf(separator)
  return at < 0 ? [text, undefined] : [text.slice(0, at), text.slice(at + 1)]
}

/** A `+` stays a plus, and so does a `%` that starts no escape, as in a password pasted raw. */
function decode(text: string): string {
  try {
    return decodeURIComponent(text)
  } catch {
    return text
  }
}

/** Removes a parameter and gives its value. An empty one counts as absent. */
export function take(parameters: Parameters, name: string): string | undefined {
  const value = parameters.get(name.toLowerCase())
  parameters.delete(name.toLowerCase())
  return value || undefined
}

export function takeChoice<const Choice extends string>(
  parameters: Parameters,
  name: string,
  choices: readonly Choice[],
): Choice | undefined {
  const value = take(parameters, name)?.toLowerCase()
  const choice = choices.find((each) => each.toLowerCase() === value)
  if (value === undefined || choice) return choice
  throw refusal(`${name} in a Postgres URL must be one of ${choices.join(', ')}`)
}

export function takeInteger(parameters: Parameters, name: string): number | undefined {
  const value = take(parameters, name)
  if (value === undefined) return undefined
  if (/^\s*[+-]?\d{1,6}\s*$/.test(value)) return Math.max(Number(value), 0)
  throw refusal(`${name} in a Postgres URL must be a whole number of up to six digits`)
}
