import { readdir, readFile } from 'node:fs/promises'
import { extname, join, sep } from 'node:path'
import { PicoError } from '@picomq/common'
import type { MiddlewareHandler } from 'hono'
import type { RouteEnv } from './operation.js'

const contentTypes: Record<string, string | undefined> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.txt': 'text/plain; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.woff2': 'font/woff2',
}

const contentSecurityPolicy =
  "default-src 'self'; base-uri 'none'; object-src 'none'; form-action 'none'; frame-ancestors 'none'"

type Files = Map<string, Buffer<ArrayBuffer>>

/** The dashboard's files, read when first asked for. No request's path reaches the file system. */
export function serveDashboard(folder: string): MiddlewareHandler<RouteEnv> {
  let files: Promise<Files> | undefined
  return async (context, next) => {
    const { method, path } = context.req
    if (!/^(GET|HEAD) \/(assets\/|licenses\/|$)/.test(`${method} ${path}`)) return next()
    const name = path.slice(1) || 'index.html'
    files ??= readFiles(folder).catch((cause) => {
      files = undefined
      throw new PicoError('not_found', 'the dashboard is not built; run pnpm build', { cause })
    })
    const body = (await files).get(name)
    if (!body) return next()
    return context.body(body, 200, {
      'content-type': contentTypes[extname(name)] as string,
      // An asset's name holds a hash of its content.
      'cache-control': name.startsWith('assets/') ? 'private, max-age=31536000' : 'no-cache',
      'content-security-policy': contentSecurityPolicy,
      'referrer-policy': 'no-referrer',
    })
  }
}

async function readFiles(folder: string): Promise<Files> {
  const files: Files = new Map()
  for (const name of await readdir(folder, { recursive: true })) {
    if (!contentTypes[extname(name)]) continue
    files.set(name.replaceAll(sep, '/'), await readFile(join(folder, name)))
  }
  return files
}
