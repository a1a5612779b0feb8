import type { Rows } from './rows.js'

type Scalar = string | number | boolean

/** Bounds on a column. Text compares by its UTF-8 bytes, and no bound matches `null`. */
export interface Bounds<Value> {
  readonly gt?: Value
  readonly gte?: Value
  readonly lt?: Value
  readonly lte?: Value
}

/** Conditions that must all hold: a value, `null`, or bounds for each column named. */
export type Where<Row> = {
  readonly [Column in keyof Row]?:
    | Extract<Row[Column], Scalar | null>
    | Bounds<Extract<Row[Column], Scalar>>
}

export interface SelectOptions<Row> {
  readonly orderBy?: readonly (keyof Row)[]
  readonly descending?: boolean
  readonly limit?: number
}

/** A row without the columns that are stored as JSON. */
export type Skimmed<Row> = {
  [Column in keyof Row as Row[Column] extends Scalar | null ? Column : never]: Row[Column]
}

export interface ReadTable<Row> {
  /** The columns of its primary key. */
  readonly key: readonly (keyof Row & string)[]
  find(where: Where<Row>): Promise<Row | undefined>
  /** As `find`, for a command that runs over many rows, where each column read has its cost. */
  pick<Column extends keyof Row>(
    where: Where<Row>,
    columns: readonly Column[],
  ): Promise<Pick<Row, Column> | undefined>
  select(where: Where<Row>, options?: SelectOptions<Row>): Promise<Row[]>
  /** As `select`, for many rows whose JSON is not needed and may be large. */
  skim(where: Where<Row>, options?: SelectOptions<Row>): Promise<Skimmed<Row>[]>
}

export interface Table<Row> extends ReadTable<Row> {
  insert(row: Row): Promise<void>
  update(where: Where<Row>, changes: Partial<Row>): Promise<void>
  delete(where: Where<Row>): Promise<void>
}

export type ReadTables = { readonly [Name in keyof Rows]: ReadTable<Rows[Name]> }
export type Tables = { readonly [Name in keyof Rows]: Table<Rows[Name]> }

/**
 * The little that commands need from a SQL database. Calls made together within a transaction run
 * in the order they were made, and may be pipelined. A failure of the database itself is a
 * `PicoError` with the code `unavailable`. `Metadata` reports that of a write as `outcome_unknown`.
 */
export interface Database {
  /** Runs `work` on one snapshot that holds every commit that has been answered. */
  read<Result>(work: (tables: ReadTables) => Promise<Result>): Promise<Result>
  /**
   * Runs `work` with no other writer in the cluster, and resolves once its commit is durable.
   * If `work` throws, nothing is kept.
   */
  write<Result>(work: (tables: Tables) => Promise<Result>): Promise<Result>
}
