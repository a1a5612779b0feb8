import { fullGrant, type Grant } from '@picomq/auth'
import type { Authenticator } from '../api/authenticator.js'
import type { ClusterView } from './view.js'

/**
 * Asks for a token for as long as any running node does, whatever this node's own flag says. A
 * node that did not would take a tenant's relayed or redirected request for one with every right.
 */
export function sharedAuth(
  cluster: Pick<ClusterView, 'authRequired' | 'onAuthRequired'>,
  tokens: Authenticator,
): Authenticator {
  const untilRequired: Grant = {
    ...fullGrant,
    onEnd: (listener) => cluster.onAuthRequired(listener),
  }
  return {
    get required() {
      return cluster.authRequired
    },
    authenticate: (token, audience) =>
      cluster.authRequired ? tokens.authenticate(token, audience) : untilRequired,
  }
}
