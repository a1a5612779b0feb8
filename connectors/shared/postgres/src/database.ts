import { messageOf, postgresFailure, setting, type z } from '@picomq/connector-sdk'
import {
  parsePostgresUrl,
  type Rows,
  type Session,
  type Statement,
  sessionPool,
  sqlState,
} from '@picomq/postgres'

export type { Rows, Statement }

/** Every failure is of one of the SDK's three kinds, and `stateOf` gives its SQLSTATE. */
export interface Database {
  /** Gives rows as arrays. */
  query<Row extends unknown[]>(text: string, values?: readonly unknown[]): Promise<Row[]>
  /** Runs the statements as one transaction, which is durable whatever the server's default. An array needs a cast. */
  write(...statements: Statement[]): Promise<Rows[]>
  /** Runs `work` on one connection. A failure closes that, which rolls back. */
  session<Result>(work: (session: Session) => Promise<Result>): Promise<Result>
  close(): Promise<void>
}

export interface DatabaseOptions {
  /** Server settings, which overrule those of the URL. */
  readonly settings?: Readonly<Record<string, string>>
  /** Sorts the driver's errors. */
  readonly failureOf?: (cause: unknown) => Error
}

/** Values are kept as text, which must mean the same whatever the server's defaults. */
export const fixedFormats = {
  TimeZone: 'UTC',
  DateStyle: 'ISO',
  IntervalStyle: 'postgres',
  bytea_output: 'hex',
  extra_float_digits: '3',
}

const textArrayType = 1009

function asText(value: unknown): string {
  return value instanceof Uint8Array ? `\\x${Buffer.from(value).toString('hex')}` : String(value)
}

/** The driver would read a string for these types itself, and round a time or quote JSON. */
const leftToTheServer = { to: 16, from: [16, 17, 114, 1082, 1114, 1184, 3802], serialize: asText }

/** Sends arrays as `text[]`. Without a type, the driver spends a round trip on asking for it. */
function withTypedArrays(session: Session, statements: readonly Statement[]): Promise<Statement[]> {
  return session.with(async (sql) => {
    const typed = (value: unknown): unknown =>
      Array.isArray(value)
        ? sql.typed(
            value.map((item) => (item === null ? null : asText(item))),
            textArrayType,
          )
        : value
    return statements.map(({ text, values }) => ({ text, values: values?.map(typed) }))
  })
}

/** A connection string, which is read as psql reads it. */
export function connectionString(): z.ZodString {
  const checked = setting
    .text()
    .trim()
    .superRefine((text, context) => {
      try {
        parsePostgresUrl(text)
      } catch (error) {
        context.addIssue({ code: 'custom', message: messageOf(error) })
      }
    })
  return setting.secret(checked)
}

export function stateOf(error: unknown): string | undefined {
  return sqlState((error as Error | undefined)?.cause)
}

export function connect(
  given: { readonly connection_string: string; readonly max_connections: number },
  { settings, failureOf = postgresFailure }: DatabaseOptions = {},
): Database {
  const target = parsePostgresUrl(given.connection_string)
  const pool = sessionPool(target, given.max_connections, {
    foreign: true,
    applicationName: 'pico-connectors',
    silenceMs: 600_000,
    settings,
    driver: { types: { leftToTheServer } as never },
  })
  // A stricter setting of the server's stays. Being local, it holds through a pooler too.
  const durably = {
    text: `SELECT set_config('synchronous_commit',
      coalesce(nullif(current_setting('synchronous_commit'), 'off'), 'on'), true)`,
  }
  const use = <Result>(work: (session: Session) => Promise<Result>): Promise<Result> =>
    pool.use(work).catch((error) => {
      throw failureOf(sqlState(error) === undefined ? error : (error.cause ?? error))
    })
  return {
    query: async (text, values) =>
      (await use((session) => session.transact([{ text, values }])))[0] as never,
    write: async (...statements) =>
      (
        await use(async (session) =>
          session.transact([durably, ...(await withTypedArrays(session, statements))]),
        )
      ).slice(1),
    session: (work) =>
      use((session) =>
        work(session).catch((error) => session.close().then(() => Promise.reject(error))),
      ),
    close: async () => void (await pool.close()),
  }
}
