// Cloud Storage's XML API, with an OAuth token for a service account.
import { createPrivateKey } from 'node:crypto'
import { FatalError, messageOf } from '@picomq/connector-sdk'
import { JWT } from 'google-auth-library'
import { httpStore, type Store } from './store.js'

export function openStore(keyFile: string): Store {
  const account = new JWT({
    scopes: 'https://www.googleapis.com/auth/devstorage.read_write',
    transporterOptions: { fetchImplementation: fetch, timeout: 120_000 },
  })
  try {
    account.fromJSON(JSON.parse(keyFile.trim()))
    createPrivateKey(account.key ?? '')
  } catch {
    // The parser's own message could quote the key.
    throw new FatalError("gcs_service_account_key is not the JSON of a service account's key")
  }
  return httpStore(
    (path) => new URL(`https://storage.googleapis.com/${path}`),
    async (_url, _body, ifAbsent) => {
      const { token } = await account.getAccessToken().catch((error) => {
        const refused = [400, 401, 403].includes(error.status)
        throw refused ? new FatalError(`Google refused the key: ${messageOf(error)}`) : error
      })
      return {
        authorization: `Bearer ${token}`,
        ...(ifAbsent && { 'x-goog-if-generation-match': '0' }),
      }
    },
  )
}
