import { join } from 'node:path'
import type { FolderStore, ObjectStore } from '../../stores/object-store.js'
import { scopeStore } from '../../stores/scope-store.js'
import { encodeCheckedNumber } from './checked-number.js'

/** Empty while the writer may acknowledge. A sealer's first step is to fill it. */
export const fenceName = 'fence'
/** How many slots were durable once the newest log file had been made, so that its loss shows. */
export const markName = 'mark'
/** The number of the slot after the last. The first sealer to create it decides. */
export const sealName = 'seal'

/** `log/<incarnation>/`: the mark, the fence, the seal, and log files named for their first slots. */
export interface LogFolder {
  readonly incarnation: string
  readonly store: ObjectStore
  readonly path: string
  pathOf(name: string | number): string
}

export function logFolderOf(store: FolderStore, incarnation: string): LogFolder {
  const prefix = `log/${incarnation}`
  const path = join(store.folder, prefix)
  return {
    incarnation,
    store: scopeStore(store, prefix),
    path,
    pathOf: (name) => `${path}/${name}`,
  }
}

export async function putMark({ store }: LogFolder): Promise<void> {
  await store.create(markName, [encodeCheckedNumber(0)])
}
