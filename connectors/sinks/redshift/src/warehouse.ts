import { connect, type Database, stateOf } from '@picomq/connector-postgres'
import {
  FatalError,
  type Log,
  messageOf,
  postgresFailure,
  quoteIdentifier,
  TransientError,
} from '@picomq/connector-sdk'
import type { Column } from './columns.js'
import type { Settings } from './settings.js'

type Found = readonly { readonly name: string; readonly type: number }[]

export const identifierBytesMax = 127
const undefinedTable = '42P01'
const varcharType = 1043

function failureOf(cause: unknown): Error {
  // Redshift gives these the SQLSTATE of any internal error.
  return /^1023$|serializable isolation|deadlock|SlowDown|timed out/i.test(messageOf(cause))
    ? new TransientError(`Redshift: ${messageOf(cause)}`, { cause })
    : postgresFailure(cause)
}

/** Every `table` here is quoted already. */
export class Warehouse {
  readonly #database: Database
  readonly #columns: readonly Column[]
  readonly #role: string
  /** An empty table whose lock the loads take turns at. Without one they lock their target. */
  #lockTable: string | undefined

  constructor(settings: Settings, columns: readonly Column[]) {
    this.#database = connect(settings, { failureOf })
    this.#columns = columns
    this.#role = settings.aws_iam_role === 'default' ? 'default' : `'${settings.aws_iam_role}'`
  }

  /** Runs statements on one connection, and gives the last one's columns. A failure rolls back. */
  run(...statements: string[]): Promise<Found> {
    return this.#database.session(async (session) => {
      let found: Found = []
      for (const text of statements) found = (await session.with((sql) => sql.unsafe(text))).columns
      return found
    })
  }

  async makeLockTable(key: string, log: Log): Promise<void> {
    const table = quoteIdentifier(
      `picomq_lock_${key}`.slice(0, identifierBytesMax),
      identifierBytesMax,
    )
    try {
      if (!(await this.#columnsOf(table)))
        await this.run(`CREATE TABLE IF NOT EXISTS ${table} (unused INT)`)
      this.#lockTable = table
    } catch (error) {
      if (!(error instanceof FatalError)) throw error
      log.warn(
        `Each load will keep readers out of its table, for want of ${table}: ${error.message}`,
      )
    }
  }

  /** Creates or migrates the table, unless `checkOnly`. One with other columns is fatal. */
  async prepare(table: string, checkOnly: boolean): Promise<void> {
    const found = await this.#columnsOf(table)
    if (!found) {
      if (!checkOnly) await this.run(`CREATE TABLE IF NOT EXISTS ${table} ${this.#definition()}`)
      return
    }
    const lacking = this.#columns.filter(
      ({ name, typeIds }) =>
        !found.some((field) => field.name === name && typeIds.includes(field.type)),
    )
    if (lacking.length === 0 && found.length === this.#columns.length) return
    const texts = ['pico_offset', 'pico_timestamp']
    const fromFirstRelease =
      found.length === this.#columns.length - 1 &&
      lacking.map(({ name }) => name).join() === `${texts},pico_headers` &&
      found.filter(({ name, type }) => texts.includes(name) && type === varcharType).length === 2
    if (!fromFirstRelease) {
      throw new FatalError(`the table ${table} must have exactly the columns ${this.#definition()}`)
    }
    if (!checkOnly) await this.#migrate(table, texts)
  }

  /** Redshift enforces no unique key, so the lock is what keeps two loads from adding one id. */
  async load(table: string, uri: string): Promise<void> {
    const names = this.#columns.map(({ name }) => name).join(', ')
    await this.run(
      `CREATE TEMP TABLE picomq_staged ${this.#definition()}`,
      `COPY picomq_staged FROM '${uri}' IAM_ROLE ${this.#role} FORMAT AS PARQUET`,
      'BEGIN',
      `LOCK ${this.#lockTable ?? table}`,
      `INSERT INTO ${table} (${names}) SELECT ${names} FROM picomq_staged ` +
        `WHERE NOT EXISTS (SELECT 1 FROM ${table} AS stored WHERE stored.id = picomq_staged.id)`,
      'COMMIT',
      'DROP TABLE picomq_staged',
    )
  }

  close(): Promise<void> {
    return this.#database.close()
  }

  /** Release 0.1.0 kept numbers as text, and Redshift cannot alter a column to another type. */
  async #migrate(table: string, texts: readonly string[]): Promise<void> {
    const alter = `ALTER TABLE ${table}`
    const statements = [
      'BEGIN',
      `${alter} ADD COLUMN pico_headers VARCHAR(65535)`,
      ...texts.map((name) => `${alter} ADD COLUMN ${name}_new BIGINT`),
      `UPDATE ${table} SET ${texts.map((name) => `${name}_new = ${name}::BIGINT`).join(', ')}`,
      ...texts.flatMap((name) => [
        `${alter} DROP COLUMN ${name}`,
        `${alter} RENAME COLUMN ${name}_new TO ${name}`,
      ]),
      'COMMIT',
    ]
    await this.run(...statements).catch((error) => {
      if (error instanceof TransientError) throw error
      throw new FatalError(
        `cannot migrate ${table}: ${error.message}. Have its owner run: ${statements.join('; ')}`,
      )
    })
  }

  #columnsOf(table: string): Promise<Found | undefined> {
    return this.run(`SELECT * FROM ${table} LIMIT 0`).catch((error) =>
      stateOf(error) === undefinedTable ? undefined : Promise.reject(error),
    )
  }

  #definition(): string {
    return `(${this.#columns.map(({ name, sqlType }) => `${name} ${sqlType}`).join(', ')})`
  }
}
