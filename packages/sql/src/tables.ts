import type { SelectOptions, Skimmed, Table, Tables } from '@picomq/metadata'
import { layouts, tableNames } from './layout.js'
import type { Queries, Query, TableQueries } from './queries.js'
import type { AnyRow } from './row-codec.js'

/** Runs queries in one transaction. Once that has failed or ended, it refuses them. */
export interface Executor {
  /** Each row is a list of values. */
  rows(query: Query): unknown[][] | Promise<unknown[][]>
  run(query: Query): unknown
}

/** The tables as one transaction sees them. */
export function bindTables(queries: Queries, executor: Executor): Tables {
  const tables: Record<string, Table<AnyRow>> = {}
  for (const name of tableNames)
    tables[name] = new SqlTable(layouts[name].key, queries[name], executor)
  return tables as unknown as Tables
}

class SqlTable implements Table<AnyRow> {
  readonly key: readonly string[]
  readonly #queries: TableQueries
  readonly #executor: Executor

  constructor(key: readonly string[], queries: TableQueries, executor: Executor) {
    this.key = key
    this.#queries = queries
    this.#executor = executor
  }

  async find(where: AnyRow): Promise<AnyRow | undefined> {
    const [values] = await this.#executor.rows(this.#queries.find(where))
    return values && this.#queries.codec.decode(values)
  }

  async pick<Column extends string>(
    where: AnyRow,
    columns: readonly Column[],
  ): Promise<Pick<AnyRow, Column> | undefined> {
    const [values] = await this.#executor.rows(this.#queries.pick(where, columns))
    return values && (this.#queries.codec.decode(values, columns) as Pick<AnyRow, Column>)
  }

  async select(where: AnyRow, options?: SelectOptions<AnyRow>): Promise<AnyRow[]> {
    const rows = await this.#executor.rows(this.#queries.select(where, options))
    return rows.map((values) => this.#queries.codec.decode(values))
  }

  async skim(where: AnyRow, options?: SelectOptions<AnyRow>): Promise<Skimmed<AnyRow>[]> {
    const rows = await this.#executor.rows(this.#queries.skim(where, options))
    return rows.map((values) => this.#queries.codec.decode(values))
  }

  async insert(row: AnyRow): Promise<void> {
    await this.#executor.run(this.#queries.insert(row))
  }

  async update(where: AnyRow, changes: AnyRow): Promise<void> {
    const query = this.#queries.update(where, changes)
    if (query) await this.#executor.run(query)
  }

  async delete(where: AnyRow): Promise<void> {
    await this.#executor.run(this.#queries.delete(where))
  }
}
