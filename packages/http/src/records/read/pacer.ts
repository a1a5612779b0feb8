/** About 5 ms of writing: each write costs one unit, and one more for every 16 KiB. */
const unitsPerTurn = 256
const unitBytes = 16 * 1024

/** Spreads the writes of a fan-out over turns of the event loop, so that appends get in between. */
export class Pacer {
  readonly #queue = new Set<{ readonly units: number; readonly resume: () => void }>()
  #spent = 0

  /** Gives `undefined` if the write can go at once. */
  turn(bytes: number): Promise<void> | undefined {
    const units = 1 + bytes / unitBytes
    if (this.#spent < unitsPerTurn) return this.#spend(units)
    return new Promise((resume) => this.#queue.add({ units, resume }))
  }

  #spend(units: number): undefined {
    if (this.#spent === 0) setImmediate(() => this.#nextTurn())
    this.#spent += units
  }

  #nextTurn(): void {
    this.#spent = 0
    for (const waiter of this.#queue) {
      if (this.#spent >= unitsPerTurn) return
      this.#queue.delete(waiter)
      this.#spend(waiter.units)
      waiter.resume()
    }
  }
}
