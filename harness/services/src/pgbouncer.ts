import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { freePort } from './ports.js'
import type { Postgres } from './postgres.js'
import { giveTo, startProgram } from './program.js'
import { tempFolder } from './temp.js'

export interface PgBouncer {
  readonly port: number
  /** The same database, through the pooler. */
  via(url: string): string
  stop(): Promise<void>
}

const user = 'postgres'

/** A pooler that hands out its connections in turn. Guard its tests with `missing('pgbouncer')`. */
export async function startPgBouncer(
  server: Postgres,
  { mode }: { mode: 'session' | 'transaction' | 'statement' },
): Promise<PgBouncer> {
  const port = await freePort()
  const folder = tempFolder('pgbouncer')
  giveTo(user, folder)
  const settings = `[databases]
* = host=127.0.0.1 port=${server.port} user=${user}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = any
pool_mode = ${mode}
default_pool_size = 40
server_round_robin = 1
server_login_retry = 0
`
  writeFileSync(join(folder, 'pgbouncer.ini'), settings)
  const program = await startProgram({
    command: 'pgbouncer',
    args: ['pgbouncer.ini'],
    cwd: folder,
    user,
    ready: port,
  })
  return {
    port,
    via: (url) => url.replace(`:${server.port}/`, `:${port}/`),
    stop: async () => void (await program.kill()),
  }
}
