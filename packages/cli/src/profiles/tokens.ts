import { defaultAdminEndpoint, defaultEndpoint } from '../global-flags.js'
import { isFields, readJsonFile, writeJsonFile } from './json-file.js'
import { loadProfiles, type Profile, profilesPath } from './profiles.js'

const version = 2

export interface SavedToken {
  readonly token: string
  /** It is sent to these and nowhere else. */
  readonly endpoints: readonly string[]
}

/** Tokens have a file of their own, so that the profiles can be shared. */
export function tokensPath(): string {
  return `${profilesPath().replace(/\.json$/i, '')}.tokens.json`
}

/** The endpoints that a token is saved for. A default counts only if none is elsewhere. */
export function endpointsOf({ endpoint, 'admin-endpoint': admin }: Profile): string[] {
  const named = [endpoint, admin].flatMap((list) => list?.split(',') ?? [])
  const defaults = [defaultEndpoint, defaultAdminEndpoint]
  return named.every((url) => defaults.includes(url)) ? defaults : named
}

export function loadTokens(): Map<string, SavedToken> {
  const { tokens = {} } = readJsonFile(tokensPath(), version)
  const saved = new Map<string, SavedToken>()
  for (const [name, value] of Object.entries(isFields(tokens) ? tokens : { '': null })) {
    // Version 1 has only the text, which is for the endpoints of its profile.
    const entry =
      typeof value === 'string'
        ? { token: value, endpoints: endpointsOf(loadProfiles().byName.get(name) ?? {}) }
        : value
    if (!isFields(entry) || typeof entry.token !== 'string' || !Array.isArray(entry.endpoints)) {
      const form = '{"tokens": {"PROFILE": {"token": "TOKEN", "endpoints": ["URL"]}}}'
      throw new Error(`${tokensPath()} must look like ${form}`)
    }
    saved.set(name, { token: entry.token, endpoints: entry.endpoints })
  }
  return saved
}

export function saveTokens(tokens: ReadonlyMap<string, SavedToken>): void {
  writeJsonFile(tokensPath(), { tokens: Object.fromEntries(tokens) }, version)
}

/** Says whether there was one. */
export function forgetToken(profile: string): boolean {
  const tokens = loadTokens()
  const found = tokens.delete(profile)
  if (found) saveTokens(tokens)
  return found
}
