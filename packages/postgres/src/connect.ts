import { once } from 'node:events'
import { createConnection, type Socket } from 'node:net'
import postgres, { type Options, type ReservedSql } from 'postgres'
import { sqlState } from './errors.js'
import type { PostgresTarget, Server } from './target.js'

export type DriverOptions = Options<Record<string, never>>

/**
 * Makes one connection, trying the servers and the kinds of encryption in psql's order. Aborting
 * `signal` drops it at once, whether or not it has been made.
 */
export async function connect(
  target: PostgresTarget,
  options: DriverOptions,
  signal: AbortSignal,
): Promise<ReservedSql> {
  const servers = [...target.servers]
  if (target.shuffled) servers.push(...servers.splice(0, Math.random() * servers.length))
  const roles = target.role === 'prefer-standby' ? (['standby', 'any'] as const) : [target.role]
  const failures: Error[] = []
  for (const role of roles) {
    for (const server of servers) {
      const ways = encryptionToTry(target, server)
      for (const encrypted of ways) {
        signal.throwIfAborted()
        const way = {
          ...options,
          target_session_attrs: role === 'any' ? null : role,
          ssl: encrypted && target.tls.options(),
          sslnegotiation: encrypted ? target.tls.negotiation : undefined,
        }
        try {
          return await attempt(target, server, way, signal)
        } catch (error) {
          const { code } = error as NodeJS.ErrnoException
          const wrongRole = code === 'CONNECTION_DESTROYED'
          if (wrongRole) failures.push(new Error(`${server.host}:${server.port} is not ${role}`))
          else if (code !== 'SSL_NOT_SUPPORTED' || ways.length === 1) failures.push(error as Error)
          if (wrongRole || !mayBeAboutTls(error)) break
        }
      }
    }
  }
  throw failures.length === 1 ? failures[0] : new AggregateError(failures)
}

function encryptionToTry({ tls }: PostgresTarget, { host, address }: Server): boolean[] {
  if (tls.mode === 'disable' || (host.startsWith('/') && !address)) return [false]
  if (tls.mode === 'allow') return [false, true]
  return tls.mode === 'prefer' ? [true, false] : [true]
}

/** A failed handshake, or a refusal by `pg_hba.conf` or a pooler. Never a wrong password. */
function mayBeAboutTls(error: unknown): boolean {
  const { code, syscall, message } = error as NodeJS.ErrnoException
  const state = sqlState(error)
  if (state) return state === '28000' || /\b(SSL|TLS)\b/.test(message)
  return code !== 'CONNECT_TIMEOUT' && syscall !== 'connect' && syscall !== 'getaddrinfo'
}

async function attempt(
  { login, passfile, applicationName, otherOptions }: PostgresTarget,
  { host, address, port }: Server,
  options: DriverOptions,
  signal: AbortSignal,
): Promise<ReservedSql> {
  let connected = false
  const all: DriverOptions = {
    ...login,
    ...options,
    host: [host],
    port,
    socket: address === undefined ? undefined : () => socketTo(address, port) as never,
    max: 1,
    max_lifetime: null,
    // The driver would try a server that hangs up again until its time is over, while other
    // servers wait. It asks for this after each failure, and has no option to try only once.
    backoff() {
      Object.assign(driver.options, { connect_timeout: -1 })
      return 0
    },
    connection: {
      ...options.connection,
      ...(applicationName ? { application_name: applicationName } : {}),
      ...(otherOptions ? { options: otherOptions } : {}),
    },
    onclose(id, error) {
      if (connected) options.onclose?.(id, error)
    },
  }
  const driver = postgres(all)
  // The driver takes this from the environment alone.
  if (passfile) Object.assign(driver.options, { passfile })
  const end = (): void => void driver.end({ timeout: 0 })
  signal.addEventListener('abort', end)
  try {
    const sql = await driver.reserve()
    connected = true
    return sql
  } catch (error) {
    signal.removeEventListener('abort', end)
    end()
    throw error
  }
}

async function socketTo(host: string, port: number): Promise<Socket> {
  const socket = createConnection({ host, port, noDelay: true })
  await once(socket, 'connect')
  return socket
}
