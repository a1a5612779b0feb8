import { PicoError } from '@picomq/common'
import { shown } from './values.js'

export type Protocol = 'pico' | 'ds'

export const mounts = { pico: '/_pico', ds: '/_ds' } as const satisfies Record<Protocol, string>

/** A request's URL, taken apart by hand: a URL parser would resolve `..` instead of refusing it. */
export interface Target {
  readonly protocol: Protocol
  /** Below the protocol's mount, and still percent-encoded. */
  readonly path: string
  /** With its `?`, or empty. */
  readonly search: string
}

export function parseTarget(url: string, rootProtocol: Protocol): Target {
  const relative = withoutOrigin(url)
  const mark = relative.indexOf('?')
  const path = mark < 0 ? relative : relative.slice(0, mark)
  const search = mark < 0 ? '' : relative.slice(mark)
  if (!path.startsWith('/_')) return { protocol: rootProtocol, path: path || '/', search }

  const belowDs = below(mounts.ds, path)
  if (belowDs) return { protocol: 'ds', path: belowDs, search }
  return { protocol: 'pico', path: below(mounts.pico, path) ?? path, search }
}

/** A request that came through a forward proxy can name its whole URL. */
export function withoutOrigin(url: string): string {
  return url[0] === '/' ? url : url.replace(/^https?:\/\/[^/?]*/i, '')
}

/** The rest of `path` if it lies under `mount`. */
export function below(mount: string, path: string): string | undefined {
  if (path === mount) return '/'
  return path.startsWith(`${mount}/`) ? path.slice(mount.length) : undefined
}

/** Node gives each byte as one character, and a header or an HTTP/2 path can hold raw UTF-8. */
export function escapeHighBytes(text: string): string {
  return text.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16)}`)
}

export function decodePath(path: string): string {
  if (!/[%\x80-\xff]/.test(path)) return path
  try {
    return decodeURIComponent(escapeHighBytes(path))
  } catch {
    throw new PicoError('bad_request', `the path ${shown(path)} is not percent-encoded UTF-8`)
  }
}
