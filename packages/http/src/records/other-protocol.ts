import { PicoError } from '@picomq/common'
import { dsHeaders, picoHeaders } from '@picomq/protocol'
import type { Exchange } from '../exchange/exchange.js'
import { mounts } from '../exchange/target.js'

/** For each protocol, the words of the other that it must not pass over in silence. */
const foreign = {
  pico: {
    owner: `Durable Streams, which is served under ${mounts.ds}`,
    headers: [dsHeaders.producerId, dsHeaders.seq, dsHeaders.closed],
    position: { theirs: 'offset', ours: 'seq' },
  },
  ds: {
    owner: `the Pico protocol, which is served under ${mounts.pico}`,
    headers: [picoHeaders.producerId, picoHeaders.matchSeq, picoHeaders.closed],
    position: { theirs: 'seq', ours: 'offset' },
  },
}

/** Ignoring one would store a retry twice, or skip a condition. */
export function refuseForeignHeaders(exchange: Exchange): void {
  const { owner, headers } = foreign[exchange.protocol]
  for (const name of headers) {
    if (exchange.header(name) === undefined) continue
    throw new PicoError('bad_request', `the header ${name} belongs to ${owner}`)
  }
}

/** Ignoring it would read from the start. */
export function refuseForeignPosition(exchange: Exchange): void {
  const { owner, position } = foreign[exchange.protocol]
  const { theirs, ours } = position
  if (exchange.query(theirs) === undefined || exchange.query(ours) !== undefined) return
  throw new PicoError('bad_request', `?${theirs}= belongs to ${owner}; here it is ?${ours}=`)
}
