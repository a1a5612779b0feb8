// Get Blob and Put Blob. Azure's own library, and every package under it, needs Node 22.
import { createHmac } from 'node:crypto'
import { httpStore, type Store } from './store.js'

export function openStore(given: { account: string; key?: string; sasToken?: string }): Store {
  const { account, key, sasToken: search = '' } = given
  return httpStore(
    (path) =>
      Object.assign(new URL(`https://${account}.blob.core.windows.net/${path}`), { search }),
    async (url, body, ifAbsent) => {
      // In the order in which they are signed.
      const own = {
        ...(body && { 'x-ms-blob-type': 'BlockBlob' }),
        'x-ms-date': new Date().toUTCString(),
        'x-ms-version': '2021-08-06',
      }
      const headers = { ...own, ...(ifAbsent && { 'if-none-match': '*' }) }
      if (!key) return headers
      // Of the eleven standard headers, only Content-Length and If-None-Match are ever set.
      const standard = ['', '', body?.length ?? '', '', '', '', '', '', ifAbsent ? '*' : '', '', '']
      const named = Object.entries(own).map(([name, value]) => `${name}:${value}`)
      const signature = createHmac('sha256', Buffer.from(key, 'base64'))
        .update(
          [body ? 'PUT' : 'GET', ...standard, ...named, `/${account}${url.pathname}`].join('\n'),
        )
        .digest('base64')
      return { ...headers, authorization: `SharedKey ${account}:${signature}` }
    },
  )
}
