import { type Admin, type Connection, connect, type RetryOptions } from '@picomq/client'
import { PicoCommand } from './command.js'
import { globalFlags } from './global-flags.js'
import { type GlobalFlags, resolveTarget } from './target.js'

/** Someone who forgot to start a node should hear of it at once. */
const firstContactMs = 300
const noticeIntervalMs = 10_000
/** Shorter trouble passes without a word. */
const noticeDelayMs = 400

/** A command that talks to a node. It takes the global flags, which `resolveTarget` completes. */
export abstract class ClientCommand extends PicoCommand {
  static override baseFlags = globalFlags
  #noticedAtMs = Number.NEGATIVE_INFINITY

  protected connect(flags: GlobalFlags): Connection {
    const { protocol, endpoints, token, http2, ca } = resolveTarget(flags)
    return connect(protocol, endpoints, { token, http2, ca, retry: this.#retry() })
  }

  protected admin(flags: GlobalFlags): Admin {
    const { adminEndpoints, token, ca } = resolveTarget(flags)
    return connect('pico', adminEndpoints, { token, ca, retry: this.#retry() }).admin
  }

  #retry(): RetryOptions {
    const onRetry = (error: Error, delayMs: number): void => {
      if (delayMs < noticeDelayMs || performance.now() < this.#noticedAtMs + noticeIntervalMs)
        return
      this.#noticedAtMs = performance.now()
      this.note(`pico: ${error.message}; retrying`)
    }
    return { firstContactMs, onRetry }
  }
}
