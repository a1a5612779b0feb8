import { PicoError } from '@picomq/common'
import type { Commit, CommitRequest, MetadataBackend } from '@picomq/metadata'
import { openMetadata } from '@picomq/sql'
import type { Network } from './network.js'
import type { Process } from './process.js'

/** A database server. It remembers its commits, so that it can be copied as it stood after any. */
export class Database {
  readonly backend: MetadataBackend
  readonly #commits: CommitRequest[] = []
  readonly listeners = new Map<Process, () => void>()

  static async open(): Promise<Database> {
    return new Database(await openMetadata('sqlite::memory:'))
  }

  private constructor(backend: MetadataBackend) {
    this.backend = backend
  }

  async commit(request: CommitRequest): Promise<Commit> {
    const commit = await this.backend.commit(request)
    this.#commits.push(request)
    return commit
  }

  /** A copy that lacks the last `lost` commits. */
  async copy(lost: number): Promise<Database> {
    const commits = this.#commits.slice(0, Math.max(this.#commits.length - lost, 0))
    const copy = await Database.open()
    for (const request of commits) await copy.commit(request)
    return copy
  }
}

/** How the processes of one node reach its database. */
export class DatabaseLink {
  readonly #network: Network
  readonly #exclusive: boolean
  /** Makes the node's last commit land now, if it has not yet. */
  #landLast = (): void => {}
  /** A node in a cluster finds another here at its next request, and a lone one at its next start. */
  database: Database

  constructor(database: Database, network: Network, { exclusive }: { exclusive: boolean }) {
    this.database = database
    this.#network = network
    this.#exclusive = exclusive
  }

  connect(process: Process): MetadataBackend {
    const exclusive = this.#exclusive
    const failure = (): Error => new PicoError('unavailable', 'the simulated database failed')
    // A file lock is free only once its holder is gone, with all its writes.
    if (exclusive) this.#landLast()
    this.#landLast = () => {}
    let server = this.database
    let listener = (): void => {}
    const reach = (): Database => {
      if (!exclusive && server !== this.database) {
        server = this.database
        backend.serverChanges++
      }
      server.listeners.set(process, listener)
      return server
    }
    const backend = {
      location: 'database',
      exclusive,
      serverChanges: 0,
      read: (work) =>
        this.#network.send(process, {
          to: 'database',
          effect: () => reach().backend.read(work),
          failure,
        }),
      commit: (request) => {
        // A commit can outlive its caller's patience, but holds the lock that the next one needs.
        if (!process.dead) this.#landLast()
        return this.#network.send(process, {
          to: 'database',
          effect: async () => {
            const database = reach()
            const commit = await database.commit(request)
            for (const [other, tell] of commit.changes.length > 0 ? database.listeners : [])
              if (other !== process && !other.dead) other.after(5, tell)
            return commit
          },
          failure,
          onSent: (arrive) => {
            this.#landLast = arrive
          },
        })
      },
      listen(given) {
        listener = given
      },
      async close() {},
    } satisfies MetadataBackend
    return backend
  }
}
