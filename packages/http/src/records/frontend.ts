import type { PicoError } from '@picomq/common'
import type { Gateway } from '@picomq/server'
import type { Exchange } from '../exchange/exchange.js'
import type { Outbox } from '../exchange/outbox.js'
import type { Relay } from '../middleware/relay.js'
import type { Reads } from './read/reads.js'

/** What the protocols share. */
export interface Services {
  readonly gateway: Gateway
  readonly reads: Reads
  readonly outbox: Outbox
  readonly relay: Relay
}

export type Route = (exchange: Exchange, services: Services) => Promise<void>

/** What one protocol does with each method on a topic, and how it words a failure. */
export interface Frontend {
  readonly create: Route
  readonly write: Route
  readonly read: Route
  readonly inspect: Route
  refuse(exchange: Exchange, error: PicoError): void
}
