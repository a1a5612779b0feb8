import { FileStore } from './file/file-store.js'
import type { ObjectStore } from './object-store.js'
import { defaultPatience, type Patience } from './s3/attempts.js'
import { parseStoreUri } from './store-uri.js'

/**
 * Opens `file://folder`, which it makes if need be, or
 * `s3://bucket[/prefix]?region=&endpoint=&pathStyle=true`, which it asks nothing yet.
 */
export async function openStore(
  uri: string,
  patience: Partial<Patience> = {},
): Promise<ObjectStore> {
  const address = parseStoreUri(uri)
  if (address.kind === 'file') return FileStore.open(address.folder)
  const { S3Store } = await import('./s3/s3-store.js')
  return S3Store.open(address, { ...defaultPatience, ...patience })
}
