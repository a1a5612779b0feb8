import type { ObjectStore } from '../stores/object-store.js'
import { identify } from './marker.js'
import { markSlot, SlotWal } from './slot-wal.js'

const folderOf = (incarnation: string): string => `wal/${incarnation}/`
const markName = 'mark'
const keyOf = (incarnation: string, slot: number): string =>
  folderOf(incarnation) + (slot === markSlot ? markName : slot)

/** A WAL with one object for each slot, `wal/<incarnation>/<n>`. */
export class ObjectWal extends SlotWal {
  constructor(store: ObjectStore) {
    super({
      location: store.location,
      identify: (candidate) => identify(store, { key: 'wal/marker', candidate }),
      create: (incarnation, slot, bytes) => store.create(keyOf(incarnation, slot), [bytes]),
      read: (incarnation, slot, length) =>
        store.get(keyOf(incarnation, slot), length ? { position: 0, length } : undefined),
      async list(incarnation) {
        const names = await store.list(folderOf(incarnation))
        return names.includes(markName) ? [markSlot, ...numbersAmong(names)] : numbersAmong(names)
      },
      delete: (incarnation, slots) => store.delete(slots.map((slot) => keyOf(incarnation, slot))),
      close: async () => {},
    })
  }
}

/** The names that are numbers, in order. */
export function numbersAmong(names: readonly string[]): number[] {
  return names
    .filter((name) => /^\d+$/.test(name))
    .map(Number)
    .sort((a, b) => a - b)
}
