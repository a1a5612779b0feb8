import { setTimeout as sleep } from 'node:timers/promises'
import type { TestCluster } from '@picomq/harness-e2e'
import { type Postgres, startPostgres } from '@picomq/harness-services'

/** The Postgres server behind the nodes' relays, and the ways in which another takes its place. */
export class Database {
  readonly #cluster: TestCluster
  server: Postgres

  constructor(server: Postgres, cluster: TestCluster) {
    this.server = server
    this.#cluster = cluster
  }

  async lose(): Promise<void> {
    const empty = await startPostgres()
    await empty.createDatabase(new URL(this.#cluster.metaUrl).pathname.slice(1))
    await this.server.stop()
    this.#use(empty)
  }

  async failOver({ lagMs }: { lagMs: number }): Promise<void> {
    const replica = await this.server.startReplica()
    await replica.stop()
    await sleep(lagMs)
    await this.server.stop()
    await replica.restart()
    await replica.promote()
    this.#use(replica)
  }

  #use(server: Postgres): void {
    this.server = server
    for (const { postgresRelay } of this.#cluster.nodes)
      if (postgresRelay) postgresRelay.targetPort = server.port
  }
}
