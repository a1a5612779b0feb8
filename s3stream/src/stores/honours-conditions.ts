import type { CreateOutcome, ObjectStore } from './object-store.js'

/**
 * Few writers on each of several keys, since some stores take one write a second to a key, and
 * throttle the losers of a race.
 */
const races = 4
const writers = ['first', 'second', 'third']

/**
 * Whether the store really honours create-if-absent, on which fencing rests. Some accept the
 * condition and ignore it. Others look and then write, and so fail only in a race. Keys that start
 * with `stem` must be this caller's alone, and are deleted afterwards.
 */
export async function honoursConditions(store: ObjectStore, stem: string): Promise<boolean> {
  const keys = Array.from({ length: races }, (_, index) => `${stem}-${index}`)
  const verdicts = await Promise.all(keys.map((key) => race(store, key)))
  await store.delete(keys)
  return verdicts.every(Boolean)
}

async function race(store: ObjectStore, key: string): Promise<boolean> {
  const create = (name: string): Promise<CreateOutcome> => store.create(key, [Buffer.from(name)])
  const raced = await Promise.allSettled(writers.map(create))
  // Losers that are throttled can use up each other's tries, so those go again one at a time.
  const outcomes: CreateOutcome[] = []
  for (const [index, result] of raced.entries())
    outcomes.push(
      result.status === 'fulfilled' ? result.value : await create(writers[index] as string),
    )
  const winners = writers.filter((_, index) => outcomes[index] === 'created')
  // There is no winner if its reply was lost, and its retry found the key taken.
  const kept = String(await store.get(key))
  return writers.includes(kept) && winners.every((name) => name === kept)
}
