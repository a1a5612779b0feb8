export * from './appending.js'
export type { Store } from './stores/store.js'

export const stores = {
  file: () => import('./stores/file.js'),
  s3: () => import('./stores/s3.js'),
  azure: () => import('./stores/azure.js'),
  gcs: () => import('./stores/gcs.js'),
}
