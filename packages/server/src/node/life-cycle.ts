import { setMaxListeners } from 'node:events'

/** What a node gives up as it stops, in order: live reads, all requests, its heartbeat, and the rest. */
const phases = ['following', 'working', 'beating', 'running'] as const
type Phase = (typeof phases)[number]

/** Tells each part of a node when its work is over. */
export class LifeCycle {
  readonly #ends = phases.map(() => new AbortController())
  #resolveFailed!: (error: Error) => void
  failure: Error | undefined
  readonly failed = new Promise<Error>((resolve) => {
    this.#resolveFailed = resolve
  })

  constructor() {
    // Every live reader and every job listens to one.
    setMaxListeners(0, ...this.#ends.map(({ signal }) => signal))
  }

  signal(phase: Phase): AbortSignal {
    return (this.#ends[phases.indexOf(phase)] as AbortController).signal
  }

  onEnd(phase: Phase, listener: () => void): void {
    this.signal(phase).addEventListener('abort', listener)
  }

  /** Ends a phase, and first all those before it. */
  end(phase: Phase): void {
    for (const controller of this.#ends.slice(0, phases.indexOf(phase) + 1)) controller.abort()
  }

  readonly fail = (error: Error): void => {
    this.failure ??= error
    this.end('running')
    this.#resolveFailed(error)
  }
}
