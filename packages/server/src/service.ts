import { setMaxListeners } from 'node:events'
import { type Audience, fullGrant } from '@picomq/auth'
import { type Clock, type NodeAddress, PicoError } from '@picomq/common'
import { Metadata, type Notice } from '@picomq/metadata'
import { Engine, type EngineStats } from '@picomq/s3stream'
import { GrantedSession } from './access/session.js'
import { Admission } from './admission.js'
import type { Authenticator } from './api/authenticator.js'
import type { Gateway, Session } from './api/session.js'
import { addressOf, Membership } from './cluster/membership.js'
import { Recalls } from './cluster/recalls.js'
import { Takeovers } from './cluster/takeovers.js'
import type { NodeContext } from './context.js'
import { type Foundations, layFoundations } from './foundations.js'
import { Coordinator, groupsMaxDefault, hostOf } from './groups/index.js'
import type { ServiceOptions, ServiceSurroundings } from './options.js'
import { Ownership } from './partitions/ownership.js'
import { Schemas } from './schemas/index.js'
import type { Bucket } from './storage/bucket.js'
import { MetadataCatalog } from './storage/catalog.js'
import { Creation } from './topics/creation.js'
import { InternalTopics } from './topics/internal.js'
import { Removal } from './topics/removal.js'
import { Topics } from './topics/topics.js'
import { reportActivity, reviewResidents } from './upkeep/residency.js'
import { startUpkeep } from './upkeep/upkeep.js'
import { runPeriodically } from './util/periodic.js'
import { withDeadline } from './util/waiting.js'

const housekeepingPauseMs = 1000
const stopTimeoutMs = 25_000
const trimTimeoutMs = 5000

export interface Health {
  /** Why the node should not be sent writes, if it should not. */
  readonly fault: string | undefined
  readonly serving: boolean
  readonly fenced: boolean
  /** How far it has followed the metadata log. */
  readonly appliedIndex: number
}

/** One running node, less its listeners. */
export class Service implements Gateway {
  readonly context: NodeContext
  readonly ownership: Ownership
  readonly topics: Topics
  readonly creation: Creation
  readonly internal: InternalTopics
  readonly coordinator: Coordinator
  readonly schemas: Schemas
  readonly storageId: string
  /** Resolves if the node is fenced or breaks an invariant. It has then halted, and must exit. */
  readonly failed: Promise<Error>
  readonly #removal: Removal
  readonly #recalls: Recalls
  readonly admission: Admission
  readonly #stopping = new AbortController()
  readonly #working = new AbortController()
  readonly #heartbeats = new AbortController()
  #failure: Error | undefined
  /** Set it before any listener serves. */
  authenticator: Authenticator = { required: false, authenticate: () => fullGrant }

  /** Resolves once the node is registered, and its earlier runs are recovered. */
  static async start(world: ServiceSurroundings, options: ServiceOptions): Promise<Service> {
    const metadata = await Metadata.open(world.backend, world.clock)
    let service: Service | undefined
    try {
      const foundations = await layFoundations(world, options, metadata)
      service = new Service(world, options, foundations)
      await service.#begin(foundations.bucket)
      return service
    } catch (error) {
      service?.halt()
      metadata.stop()
      throw error
    }
  }

  private constructor(
    { clock, logger, newId, schemaBucket }: ServiceSurroundings,
    options: ServiceOptions,
    { metadata, bucket, wal, storageId, self }: Foundations,
  ) {
    let fail!: (error: Error) => void
    this.failed = new Promise((resolve) => {
      fail = (error) => {
        this.#failure ??= error
        this.halt()
        resolve(error)
      }
    })
    metadata.onFenced = fail

    const incarnation = self.id
    const catalog = new MetadataCatalog(metadata, bucket, {
      incarnation,
      bucketId: options.bucketId,
    })
    const engine = new Engine(
      { store: bucket.store, wal, catalog, clock, log: logger, newId },
      options.engine,
      {
        incarnation,
        walId: self.walId,
        onFlushed: () => this.admission.review(),
        onFatal: fail,
      },
    )
    const membership = new Membership({ metadata, clock, options }, self)
    const { signal } = this.#working
    this.schemas = new Schemas(metadata, clock, schemaBucket)
    const context = {
      options,
      clock,
      logger,
      newId,
      metadata,
      engine,
      membership,
      incarnation,
      signal,
      schemaChecks: this.schemas,
    }
    const ownership = new Ownership(context)
    this.admission = new Admission(clock, engine)
    this.#recalls = new Recalls(context, ownership)
    this.#removal = new Removal(context, ownership, this.#recalls)
    this.context = context
    this.storageId = storageId
    this.ownership = ownership
    this.topics = new Topics(context, ownership, this.#removal)
    this.creation = new Creation(context, {
      ownership,
      topics: this.topics,
      removal: this.#removal,
    })
    this.internal = new InternalTopics(context, this)
    this.coordinator = new Coordinator(hostOf(this), options.groupsMax ?? groupsMaxDefault)
    // Every live reader listens to the first, and every job to the second.
    setMaxListeners(0, this.#stopping.signal, signal)
  }

  get metadata(): Metadata {
    return this.context.metadata
  }

  get clock(): Clock {
    return this.context.clock
  }

  get authRequired(): boolean {
    return this.authenticator.required
  }

  get clusterName(): string {
    return this.context.options.clusterName
  }

  get self(): NodeAddress {
    return addressOf(this.context.membership.self)
  }

  get stopping(): AbortSignal {
    return this.#stopping.signal
  }

  nodes(): readonly NodeAddress[] {
    return this.context.membership.live.map(addressOf)
  }

  authenticate(token: string | undefined, audience: Audience): Session {
    return new GrantedSession(this, this.authenticator.authenticate(token, audience))
  }

  stats(): EngineStats {
    return this.context.engine.stats()
  }

  health(): Health {
    const { engine, metadata } = this.context
    const serving = !this.stopping.aborted
    const stuck = engine.full ? engine.flushFailure : undefined
    const fault =
      this.#failure?.message ?? (serving ? (engine.walFailure ?? stuck) : 'the node is stopping')
    return { fault, serving, fenced: this.#failure !== undefined, appliedIndex: metadata.position }
  }

  /** Ends live reads and consumer groups. Appends are served until `stop`. */
  beginStop(): void {
    this.#stopping.abort()
    this.coordinator.stop()
  }

  /** Flushes everything and frees this node's streams. If it fails, the WAL still has every record. */
  async stop(): Promise<void> {
    const { clock, engine } = this.context
    const late = (): Error => {
      const cause = engine.walFailure ?? engine.flushFailure ?? 'the store or the database is slow'
      return new PicoError(
        'unavailable',
        `could not flush before stopping (${cause}); the next start recovers from the WAL`,
      )
    }
    try {
      await withDeadline(clock, this.#windDown(), { timeoutMs: stopTimeoutMs, late })
      // What is left in the WAL is swept later anyway.
      await withDeadline(clock, engine.trimmed(), { timeoutMs: trimTimeoutMs, late }).catch(
        () => {},
      )
    } finally {
      this.halt()
    }
  }

  /** Stops at once, as a crash would. */
  halt(): void {
    this.#refuseWork()
    this.#heartbeats.abort()
    this.schemas.close()
    this.context.engine.halt()
    this.context.metadata.stop()
  }

  async #begin(bucket: Bucket): Promise<void> {
    const { context, ownership } = this
    const { metadata, membership, options } = context
    const takeovers = new Takeovers(context)
    metadata.onChange((notice) => this.#onNotice(notice))
    if (!metadata.exclusive) {
      const round = async (): Promise<void> => {
        await membership.beat()
        if (!context.signal.aborted) takeovers.review()
      }
      const schedule = { ...context, signal: this.#heartbeats.signal }
      void runPeriodically(schedule, {
        name: 'the heartbeat',
        pauseMs: options.heartbeatIntervalMs,
        round,
      })
    }
    await bucket.notePosition()
    await takeovers.atStart()

    const every = (name: string, round: () => Promise<void>): void =>
      void runPeriodically(context, { name, pauseMs: housekeepingPauseMs, round })
    every('letting go of streams', () => this.#recalls.answer())
    every('refreshing topics', () => ownership.refreshStale())
    every('reporting activity', () => reviewResidents(context, ownership))
    startUpkeep(context, this.#removal)
  }

  /** What fails here is tried again by the periodic jobs, which report it. */
  #onNotice(notice: Notice): void {
    this.ownership.onNotice(notice)
    if (notice.kind === 'nodes' || notice.kind === 'missed')
      this.context.membership.refresh().catch(() => {})
    if (notice.kind === 'recalls') this.#recalls.answer().catch(() => {})
  }

  #refuseWork(): void {
    this.beginStop()
    this.#working.abort()
    this.ownership.releaseAll()
  }

  async #windDown(): Promise<void> {
    const { engine, metadata, incarnation } = this.context
    this.#refuseWork()
    await this.ownership.idle()
    await engine.flush()
    await reportActivity(this.context, [...this.ownership.open.all.keys()])
    // From here a command of a job that is still running is refused, and rightly so.
    this.#heartbeats.abort()
    metadata.onFenced = () => {}
    await metadata.insist('endCleanly', { by: incarnation })
  }
}
