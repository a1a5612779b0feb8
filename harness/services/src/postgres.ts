import { chmodSync } from 'node:fs'
import { join } from 'node:path'
import { freePort } from './ports.js'
import { giveTo, type Program, runProgram, startProgram } from './program.js'
import { tempFolder } from './temp.js'

export interface PostgresOptions {
  /** Server settings, such as `{ fsync: 'off' }`. */
  readonly settings?: Readonly<Record<string, string | number>>
  /** Offers TLS, with a self-signed certificate for `localhost` in `server.crt` in its folder. */
  readonly tls?: boolean
}

export interface Postgres {
  readonly port: number
  /** Its data folder. */
  readonly folder: string
  /** The `postgres` database, as the superuser `postgres`. */
  readonly url: string
  /** Resolves to the URL of a new, empty database. */
  createDatabase(name?: string): Promise<string>
  /** Runs statements in the database at `url`, by default `postgres`. Gives the rows as arrays. */
  query(text: string, url?: string): Promise<unknown[][]>
  /**
   * A copy that follows this server. Stop it to make it lag. It is synchronous if this server has
   * `synchronous_standby_names: '*'`.
   */
  startReplica(options?: PostgresOptions): Promise<Postgres>
  /** Makes a replica a primary. */
  promote(): Promise<void>
  /** Crashes it if it runs, and starts it on the same port and data. */
  restart(options?: PostgresOptions): Promise<void>
  /** Stops it at once, as a crash would. The data stays. */
  stop(): Promise<void>
  logs(): string
}

const user = 'postgres'

async function run(folder: string, command: string, args: string[]): Promise<void> {
  const { code, stderr } = await runProgram({ command, args, cwd: folder, user })
  if (code !== 0) throw new Error(`${command} failed:\n${stderr}`)
}

function dataFolder(): string {
  const folder = tempFolder('postgres')
  giveTo(user, folder)
  chmodSync(folder, 0o700)
  return folder
}

/** Guard its tests with `missing('postgres')`. */
export async function startPostgres(options: PostgresOptions = {}): Promise<Postgres> {
  const folder = dataFolder()
  const init = `-U ${user} -A trust -E UTF8 --no-locale --no-sync`
  await run(folder, 'initdb', ['-D', folder, ...init.split(' ')])
  if (options.tls) {
    const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2
      -subj /CN=localhost -addext subjectAltName=DNS:localhost -keyout server.key -out server.crt`
    await run(folder, 'openssl', request.split(/\s+/))
    chmodSync(join(folder, 'server.key'), 0o600)
  }
  return serve(folder, options)
}

async function serve(folder: string, options: PostgresOptions): Promise<Postgres> {
  const port = await freePort()
  const launch = ({ settings, tls }: PostgresOptions): Promise<Program> => {
    const all = {
      listen_addresses: '127.0.0.1',
      port,
      unix_socket_directories: '',
      ssl: tls ? 'on' : 'off',
      wal_level: 'logical',
      wal_keep_size: '256MB',
      max_connections: 200,
      max_replication_slots: 50,
      max_wal_senders: 50,
      ...settings,
    }
    return startProgram({
      command: 'postgres',
      args: ['-D', folder, ...Object.entries(all).map(([name, value]) => `--${name}=${value}`)],
      cwd: folder,
      user,
      ready: /ready to accept (read-only )?connections/,
    })
  }
  let program = await launch(options)
  let databaseCount = 0
  const urlOf = (database: string): string => `postgres://${user}@127.0.0.1:${port}/${database}`
  const stop = async (): Promise<void> => void (await program.stop('SIGQUIT'))
  async function query(text: string, url = urlOf('postgres')): Promise<unknown[][]> {
    const { default: postgres } = await import('postgres')
    const sql = postgres(url, { max: 1, onnotice() {} })
    return [
      ...(await sql
        .unsafe(text)
        .values()
        .finally(() => sql.end())),
    ]
  }
  return {
    port,
    folder,
    url: urlOf('postgres'),
    query,
    async createDatabase(name = `test_${++databaseCount}`) {
      await query(`create database "${name}"`)
      return urlOf(name)
    },
    async startReplica(own = {}) {
      const copy = dataFolder()
      const backup = `-d ${urlOf('postgres')} --write-recovery-conf --checkpoint=fast --no-sync`
      await run(copy, 'pg_basebackup', ['-D', copy, ...backup.split(' ')])
      return serve(copy, {
        ...own,
        settings: { wal_retrieve_retry_interval: 100, ...own.settings },
      })
    },
    promote: async () => void (await query('select pg_promote()')),
    async restart(changed = options) {
      await stop()
      program = await launch(changed)
    },
    stop,
    logs: () => program.logs(),
  }
}
