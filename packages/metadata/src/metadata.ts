import { type Clock, type ErrorCode, hasCode, messageOf, PicoError, sleep } from '@picomq/common'
import { type CommandCall, callsPerCommitMax, type MetadataBackend } from './backend.js'
import type { commands } from './commands/index.js'
import type { Database } from './database.js'
import { LogFollower, type Notice } from './log-follower.js'
import { readCounter } from './queries.js'

const queuedCallsMax = 20_000
const retryDelayMs = 200
/** How long `execute` keeps trying a database that fails. */
const patienceMs = 3000

export type CommandName = keyof typeof commands
export type CommandArgs<Name extends CommandName> = Parameters<(typeof commands)[Name]>[1]
export type CommandResult<Name extends CommandName> = Awaited<ReturnType<(typeof commands)[Name]>>

interface Queued extends CommandCall {
  resolve(value: unknown): void
  reject(error: unknown): void
}

/** A node's way to the metadata. Commands that arrive together share a commit. */
export class Metadata {
  readonly #backend: MetadataBackend
  readonly #clock: Clock
  readonly #follower: LogFollower
  readonly #queue: Queued[] = []
  /** They go first and alone, or a node that is only busy would be taken for dead. */
  readonly #heartbeats: Queued[] = []
  #committing = false
  #stopped = false
  /** Called when a command is refused because its caller is fenced. */
  onFenced: (error: PicoError) => void = () => {}

  static async open(backend: MetadataBackend, clock: Clock): Promise<Metadata> {
    const position = await backend.read((tables) => readCounter(tables, 'logPosition'))
    return new Metadata(backend, clock, position)
  }

  private constructor(backend: MetadataBackend, clock: Clock, position: number) {
    this.#backend = backend
    this.#clock = clock
    this.#follower = new LogFollower(backend, clock, position)
  }

  /** Whether no other process can be using the database. */
  get exclusive(): boolean {
    return this.#backend.exclusive
  }

  /** The position in the metadata log up to which this node has heard of every change. */
  get position(): number {
    return this.#follower.position
  }

  readonly read: Database['read'] = (work) => this.#backend.read(work)

  onChange(listener: (notice: Notice) => void): () => void {
    return this.#follower.onChange(listener)
  }

  /** If it fails with `outcome_unknown`, the command may or may not have been committed. */
  execute<Name extends CommandName>(
    name: Name,
    args: CommandArgs<Name>,
  ): Promise<CommandResult<Name>> {
    return this.#retry({ name, args }, this.#clock.monotonic() + patienceMs)
  }

  /** For a caller that must know the outcome: keeps trying until the database answers. */
  insist<Name extends CommandName>(
    name: Name,
    args: CommandArgs<Name>,
  ): Promise<CommandResult<Name>> {
    return this.#retry({ name, args }, Number.POSITIVE_INFINITY)
  }

  /** Stops following and retrying. The backend stays open. */
  stop(): void {
    this.#stopped = true
    this.#follower.stop()
  }

  async #retry<Result>(call: CommandCall, deadlineMs: number): Promise<Result> {
    for (;;) {
      try {
        return (await this.#enqueue(call)) as Result
      } catch (error) {
        if (!hasCode(error, 'unavailable', 'node_fenced')) throw error
        const fenced = error.code === 'node_fenced'
        if (fenced) this.onFenced(error)
        // This try or an earlier one may have committed without a reply.
        if (fenced || this.#stopped || this.#clock.monotonic() >= deadlineMs)
          throw new PicoError('outcome_unknown', error.message, { cause: error })
      }
      await sleep(this.#clock, retryDelayMs)
    }
  }

  #enqueue({ name, args }: CommandCall): Promise<unknown> {
    if (this.#stopped) throw new PicoError('unavailable', 'the node has stopped')
    const queue = name === 'heartbeat' ? this.#heartbeats : this.#queue
    if (queue.length >= queuedCallsMax) {
      throw new PicoError('unavailable', `${queuedCallsMax} metadata commands are already waiting`)
    }
    return new Promise((resolve, reject) => {
      queue.push({ name, args, resolve, reject })
      if (this.#committing) return
      this.#committing = true
      this.#clock.defer(() => this.#drain())
    })
  }

  async #drain(): Promise<void> {
    while (this.#heartbeats.length > 0 || this.#queue.length > 0) {
      await this.#commitFrom(this.#heartbeats.length > 0 ? this.#heartbeats : this.#queue)
    }
    this.#committing = false
  }

  async #commitFrom(queue: Queued[]): Promise<void> {
    const batch = queue.splice(0, callsPerCommitMax)
    try {
      const calls = batch.map(({ name, args }) => ({ name, args }))
      const commit = await this.#backend.commit({ calls, nowMs: this.#clock.now() })
      queue.unshift(...batch.splice(commit.outcomes.length))
      this.#follower.committed(commit)
      commit.outcomes.forEach((outcome, index) => {
        if (outcome.ok) batch[index]?.resolve(outcome.value)
        else batch[index]?.reject(new PicoError(outcome.code as ErrorCode, outcome.message))
      })
    } catch (cause) {
      const error =
        cause instanceof PicoError
          ? cause
          : new PicoError('unavailable', messageOf(cause), { cause })
      for (const { reject } of batch) reject(error)
    }
  }
}
