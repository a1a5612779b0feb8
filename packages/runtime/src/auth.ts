import { readFileSync } from 'node:fs'
import { hasCode, type Logger } from '@picomq/common'
import { decodeText } from '@picomq/common/text'
import { parseToken, type Token } from '@picomq/common/token'
import { noTokenMessage } from '@picomq/metadata'
import type { Authenticator, Service, Tokens } from '@picomq/server'
import { lacksTls } from './check-settings.js'
import { blame, SettingError, type Settings } from './settings/index.js'

/** No message shows the text, which may be a secret with one wrong character. */
export function bootstrapTokenOf(settings: Settings): Token | undefined {
  const { 'auth-bootstrap-token': given, 'auth-bootstrap-token-file': file } = settings
  if (given !== undefined && file !== undefined) {
    throw new SettingError('give --auth-bootstrap-token or --auth-bootstrap-token-file, not both')
  }
  return blame(file ? 'auth-bootstrap-token-file' : 'auth-bootstrap-token', () => {
    const text = file ? decodeText(readFileSync(file), file).trim() : given
    if (text === undefined) return undefined
    const token = parseToken(text)
    if (!token) throw new Error('that is not a token; make one with pico auth generate root')
    if (token.id === 'anonymous') throw new Error('its id cannot be "anonymous"')
    return token
  })
}

/** Opens the token store, and stores the bootstrap token. */
export async function startAuth(
  service: Service,
  {
    settings,
    bootstrap,
    logger,
  }: { settings: Settings; bootstrap: Token | undefined; logger: Logger },
): Promise<{ tokens: Tokens; authenticator: Authenticator }> {
  const required = settings.auth === 'required'
  const { tokens, authenticator } = await service.openTokens()
  if (bootstrap) {
    await tokens.bootstrap(bootstrap).catch((cause) => {
      if (hasCode(cause, 'gone')) {
        return logger.warn('the bootstrap token has been revoked, and stays so', {
          id: bootstrap.id,
        })
      }
      if (!hasCode(cause, 'conflict')) throw cause
      const advice = 'give the stored one, or generate a token with another id'
      const message = `another secret is stored under the bootstrap token's id "${bootstrap.id}"`
      throw new Error(`${message}; ${advice}`, { cause })
    })
    if (!required) logger.warn('the bootstrap token is stored, but --auth is off')
  }
  if (!required) return { tokens, authenticator }
  if (lacksTls(settings)) {
    logger.warn('there is no TLS, so tokens travel in the clear unless a proxy in front adds it')
  }
  if (!tokens.anyValid()) throw new Error(noTokenMessage)
  return { tokens, authenticator }
}
