import {
  ClientError,
  type Connection,
  connect,
  type ErrorKind,
  type StreamInfo,
} from '@picomq/client'
import { FatalError } from '@picomq/connector-sdk'
import { naming, readText } from '../config/files.js'
import type { Settings } from '../config/settings-schema.js'

const fatalKinds: readonly ErrorKind[] = [
  'bad_request',
  'too_large',
  'unauthenticated',
  'permission_denied',
  'closed',
  'unsupported',
]

export async function connectTo({ url, token, ca_file }: Settings['pico']): Promise<Connection> {
  const ca = ca_file && (await naming('pico.ca_file', () => readText(ca_file)))
  // Connectors retry for themselves, so that each failure shows in their status.
  return connect('pico', url, { token: token || undefined, ca, retry: false })
}

export function isKind(error: unknown, ...kinds: readonly ErrorKind[]): error is ClientError {
  return error instanceof ClientError && kinds.includes(error.kind)
}

/** Makes a `FatalError` of a refusal by PicoMQ that waiting cannot mend. */
export function sorted(cause: unknown): unknown {
  if (isKind(cause, 'stale_epoch')) {
    return new FatalError('another process has taken over this key; run it in one only', { cause })
  }
  return isKind(cause, ...fatalKinds)
    ? new FatalError(`PicoMQ: ${cause.message}`, { cause })
    : cause
}

export function findTopic(
  pico: Connection,
  name: string,
  signal?: AbortSignal,
  partition?: number,
): Promise<StreamInfo | undefined> {
  return pico
    .stream(name)
    .head({ partition, signal })
    .catch((error) => (isKind(error, 'not_found') ? undefined : Promise.reject(error)))
}
