import { PicoError } from '@picomq/common'
import { type ObjectStore, scopeStore } from '@picomq/s3stream'

// Every key of a cluster lies under its random id. The cluster exists once this marker does:
//   cluster.json     {"version": 2, "name": …}
const markerKey = 'cluster.json'
/** Layout 1 has no journal. */
export const layoutVersion = 2

export interface Marker {
  readonly version: number
  readonly name: string
}

/** A cluster's part of a bucket. */
export class ClusterFolder {
  readonly id: string
  readonly store: ObjectStore

  constructor(bucket: ObjectStore, id: string) {
    this.id = id
    this.store = scopeStore(bucket, `${id}/`)
  }

  async readMarker(): Promise<Marker | undefined> {
    const text = (await this.store.get(markerKey))?.toString()
    if (text === undefined) return undefined
    const version = Number(/"version":\s*(\d+)/.exec(text)?.[1])
    if (version <= layoutVersion)
      return { version, name: /"name":\s*"(.*?)"/.exec(text)?.[1] ?? '' }
    const fault = version
      ? `has layout version ${version}, and this PicoMQ reads up to ${layoutVersion}: upgrade it`
      : `has a damaged ${markerKey}`
    throw new PicoError('durability', `${this.store.location} ${fault}`)
  }

  writeMarker(name: string): Promise<void> {
    return this.store.put(markerKey, [
      Buffer.from(JSON.stringify({ version: layoutVersion, name })),
    ])
  }

  removeMarker(): Promise<void> {
    return this.store.delete([markerKey])
  }
}

export async function clustersIn(bucket: ObjectStore): Promise<(Marker & { id: string })[]> {
  const ids = (await bucket.list('')).flatMap((name) => /^([0-9a-f]{32})\/$/.exec(name)?.[1] ?? [])
  const found = await Promise.all(
    ids.sort().map(async (id) => {
      const marker = await new ClusterFolder(bucket, id).readMarker()
      return marker ? [{ ...marker, id }] : []
    }),
  )
  return found.flat()
}
