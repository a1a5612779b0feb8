import { ClientError, isTransient } from '../errors.js'
import { exactOffsetOf } from '../inputs.js'
import { pause } from '../signals.js'
import { keyOf } from './calls.js'
import type { GroupMember } from './member.js'
import type { TopicPartition } from './types.js'

export interface Place extends TopicPartition {
  readonly position: string
  readonly topicId?: string | undefined
}

/** How far a consumer has come. It commits in the background, one request at a time. */
export class Progress {
  readonly #member: GroupMember
  readonly #onFailure: (error: unknown) => void
  readonly #uncommitted = new Map<string, Place>()
  /** Handled, but the group did not take the commit. */
  readonly #refused = new Map<string, Place>()
  #over: AbortSignal | undefined
  #committing: Promise<void> | undefined

  constructor(member: GroupMember, onFailure: (error: unknown) => void) {
    this.#member = member
    this.#onFailure = onFailure
  }

  /** A commit that cannot reach the group is tried again until `over` aborts. */
  begin(over: AbortSignal): void {
    this.#over = over
  }

  /** Where to go on from: what was handled here is not handled again, committed or not. */
  resume(assigned: Place): Place {
    const own = this.#refused.get(keyOf(assigned))
    this.#refused.delete(keyOf(assigned))
    const committed = assigned.position === 'beginning' ? 0 : exactOffsetOf(assigned.position)
    return own && exactOffsetOf(own.position) > committed ? own : assigned
  }

  reached(place: Place): void {
    this.#uncommitted.set(keyOf(place), place)
    this.#committing ??= this.#commit()
  }

  async flush(): Promise<void> {
    await this.#committing
  }

  async #commit(): Promise<void> {
    while (this.#uncommitted.size > 0) {
      const places = [...this.#uncommitted.values()]
      this.#uncommitted.clear()
      await this.#member.commit(places).catch((error) => this.#keep(places, error))
    }
    this.#committing = undefined
  }

  async #keep(places: readonly Place[], error: unknown): Promise<void> {
    const passing = error instanceof ClientError && isTransient(error) && !this.#over?.aborted
    const again = passing ? this.#uncommitted : this.#refused
    for (const place of places)
      if (!passing || !again.has(keyOf(place))) again.set(keyOf(place), place)
    // The partition has gone to another member or been deleted, or the group is out of reach.
    const expected =
      error instanceof ClientError && (isTransient(error) || /conflict|not_found/.test(error.kind))
    if (!expected) this.#onFailure(error)
    if (passing) await pause(250, this.#over)
  }
}
