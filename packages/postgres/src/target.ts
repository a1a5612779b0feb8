import { existsSync } from 'node:fs'
import {
  type Parameters,
  parametersOf,
  refusal,
  splitAt,
  take,
  takeChoice,
  takeInteger,
} from './parameters.js'
import { type Tls, takeTls } from './tls.js'

export interface Server {
  /** A name, an address, or the folder of a Unix socket. */
  readonly host: string
  /** Where to connect, if not to `host`, which then only names the server. */
  readonly address: string | undefined
  readonly port: number
}

const roles = ['any', 'read-write', 'read-only', 'primary', 'standby', 'prefer-standby'] as const
const commitModes = ['on', 'remote_apply', 'remote_write', 'local', 'off']

/** What a Postgres URL means. */
export interface PostgresTarget {
  /** For messages: hosts and database alone. */
  readonly location: string
  readonly servers: readonly Server[]
  readonly shuffled: boolean
  readonly role: (typeof roles)[number]
  readonly tls: Tls
  /** Under the driver's names. It may hold a password. */
  readonly login: {
    readonly database: string | undefined
    readonly user: string | undefined
    readonly password: string | undefined
    readonly channel_binding: 'disable' | 'prefer' | 'require' | undefined
    readonly require_auth: string | undefined
    readonly connect_timeout: number
    readonly keep_alive: number
  }
  readonly passfile: string | undefined
  readonly applicationName: string | undefined
  /** What `options` holds beside settings. Hosting proxies route by it. */
  readonly otherOptions: string
  /** Server settings, from `options=-c name=value` and from `name=value`. */
  readonly settings: Readonly<Record<string, string>>
  readonly allowUnsafe: boolean
}

/**
 * These tune what Node.js cannot, or what is never used here. None changes whom a connection
 * reaches or how safely, and a session's own deadline finds a silent server.
 */
const moot = `client_encoding keepalives_count keepalives_interval tcp_user_timeout sslcompression
  krbsrvname gsslib gssdelegation max_protocol_version`.split(/\s+/)
const unsupported = /^(requirepeer|replication|sslkeylogfile|oauth_.*|scram_.*_key)$/

/** Reads a URL as psql does, with its service file and the `PG…` variables. */
export function parsePostgresUrl(text: string, env = process.env): PostgresTarget {
  const parameters = parametersOf(text.trim(), env)
  const database = take(parameters, 'dbname')
  const { servers, shown } = takeServers(parameters)
  for (const name of moot) parameters.delete(name)
  takeChoice(parameters, 'gssencmode', ['disable', 'prefer'])
  takeChoice(parameters, 'min_protocol_version', ['3.0'])
  const idleSec = takeInteger(parameters, 'keepalives_idle') || 10
  const names = [
    take(parameters, 'application_name'),
    take(parameters, 'fallback_application_name'),
  ]
  return {
    location: `postgres://${shown}${database ? `/${database}` : ''}`,
    servers,
    shuffled: takeChoice(parameters, 'load_balance_hosts', ['disable', 'random']) === 'random',
    role: takeChoice(parameters, 'target_session_attrs', roles) ?? 'any',
    tls: takeTls(parameters, env),
    login: {
      database,
      user: take(parameters, 'user'),
      password: take(parameters, 'password'),
      channel_binding: takeChoice(parameters, 'channel_binding', ['disable', 'prefer', 'require']),
      require_auth: take(parameters, 'require_auth'),
      connect_timeout: takeInteger(parameters, 'connect_timeout') ?? 5,
      keep_alive: takeInteger(parameters, 'keepalives') === 0 ? 0 : idleSec,
    },
    passfile: take(parameters, 'passfile'),
    applicationName: names.find(Boolean),
    allowUnsafe: takeChoice(parameters, 'allowUnsafe', ['true', 'false']) === 'true',
    ...takeSettings(parameters),
  }
}

function takeServers(parameters: Parameters): { servers: Server[]; shown: string } {
  const [hosts = [], addresses = [], ports = []] = ['host', 'hostaddr', 'port'].map((name) =>
    take(parameters, name)?.split(','),
  )
  const count = hosts.length || addresses.length || 1
  if (![0, count].includes(addresses.length) || ![0, 1, count].includes(ports.length)) {
    throw refusal(
      'a Postgres URL needs one port for all its hosts, or a port and hostaddr for each',
    )
  }
  const shown: string[] = []
  const servers = Array.from({ length: count }, (_, index): Server => {
    const portText = ports[ports.length === 1 ? 0 : index]
    const port = Number(portText || 5432)
    if (!Number.isInteger(port) || port < 1 || port > 65_535) {
      throw refusal('the port of a Postgres URL must be a number from 1 to 65535')
    }
    const address = addresses[index] || undefined
    const host = hosts[index] || address || localHost(port)
    shown.push(`${host.includes(':') ? `[${host}]` : host}${portText ? `:${port}` : ''}`)
    return { host, address, port }
  })
  return { servers, shown: shown.join() }
}

/** With no host, psql uses a Unix socket, in a folder that depends on how it was built. */
function localHost(port: number): string {
  const folders = ['/var/run/postgresql', '/tmp']
  return folders.find((folder) => existsSync(`${folder}/.s.PGSQL.${port}`)) ?? 'localhost'
}

/** Takes `options`, and counts every parameter that is left as a setting of the server. */
function takeSettings(parameters: Parameters): Pick<PostgresTarget, 'settings' | 'otherOptions'> {
  const settings: Parameters = new Map()
  const otherOptions = (take(parameters, 'options') ?? '')
    .replace(/(?<!\S)(?:-c\s*|--)([\w.-]+=(?:\\.|[^\s\\])*)/g, (_, pair: string) => {
      const [name, value = ''] = splitAt('=', pair)
      settings.set(name.replaceAll('-', '_').toLowerCase(), value.replace(/\\(.)/g, '$1'))
      return ''
    })
    .trim()
  const commitMode = takeChoice(parameters, 'synchronousCommit', commitModes)
  for (const [name, value] of parameters) {
    // A name that is no name may be the end of a password with a bare `?`, so it is not shown.
    if (!/^[\w.]+$/.test(name)) throw refusal('a Postgres URL has a parameter with a bad name')
    if (unsupported.test(name)) throw refusal(`${name} in a Postgres URL is not supported`)
    settings.set(name, value)
  }
  const mode = takeChoice(settings, 'synchronous_commit', commitModes) ?? commitMode
  if (mode) settings.set('synchronous_commit', mode)
  return { settings: Object.fromEntries(settings), otherOptions }
}
