import { readFileSync } from 'node:fs'
import { messageOf } from '@picomq/common'
import { decodeText } from '@picomq/common/text'
import { UsageError } from './failure.js'
import { defaultAdminEndpoint, defaultEndpoint } from './global-flags.js'
import { loadProfiles, type Profile, profileNamed } from './profiles/profiles.js'
import { endpointsOf, loadTokens } from './profiles/tokens.js'

export interface GlobalFlags extends Profile {
  token?: string
  profile?: string
}

/** Whom a command talks to, and how. */
export interface Target {
  readonly profile: string
  readonly endpoints: string[]
  readonly adminEndpoints: string[]
  readonly protocol: 'pico' | 'ds'
  readonly http2: boolean
  /** From a flag or a variable. It goes to any endpoint. */
  readonly token: string | undefined
  /** The endpoints that `pico auth login` would save a token for. */
  readonly namedEndpoints: string[]
  /** PEM text. */
  readonly ca: string | undefined
}

/** Fills in, from the profile and then the defaults, what flags and variables left open. */
export function resolveTarget(flags: GlobalFlags): Target {
  const profiles = loadProfiles()
  const name = flags.profile ?? profiles.current
  const profile = profileNamed(profiles, name)
  const adminEndpoint = flags['admin-endpoint'] ?? profile['admin-endpoint']
  const endpoint = flags.endpoint ?? profile.endpoint
  const caPath = flags['tls-ca'] ?? profile['tls-ca']
  return {
    profile: name,
    endpoints: (endpoint ?? defaultEndpoint).split(','),
    adminEndpoints: (adminEndpoint ?? defaultAdminEndpoint).split(','),
    protocol: flags.protocol ?? profile.protocol ?? 'pico',
    http2: flags.http2 ?? profile.http2 ?? false,
    token: flags.token?.trim(),
    namedEndpoints: endpointsOf({ endpoint, 'admin-endpoint': adminEndpoint }),
    ca: caPath === undefined ? undefined : readCa(caPath),
  }
}

/** The token to send to `endpoints`, or else why the saved one is not sent. */
export function tokenFor(
  target: Target,
  endpoints: readonly string[],
): { token?: string; withheld?: string } {
  if (target.token !== undefined) return { token: target.token || undefined }
  const saved = loadTokens().get(target.profile)
  const other = endpoints.find((url) => !saved?.endpoints.includes(url))
  if (!saved || other === undefined) return { token: saved?.token.trim() }
  return {
    withheld: `the saved token is for ${saved.endpoints.join(', ')}, so ${other} did not get it`,
  }
}

function readCa(path: string): string {
  try {
    const pem = decodeText(readFileSync(path), path)
    if (!pem.includes('-----BEGIN ')) throw new Error(`${path} holds no PEM certificate`)
    return pem
  } catch (error) {
    throw new UsageError(`--tls-ca: ${messageOf(error)}`)
  }
}
