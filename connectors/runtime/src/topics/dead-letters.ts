import type { StreamRecord } from '@picomq/client'
import { FatalError, utf8 } from '@picomq/connector-sdk'
import pLimit from 'p-limit'
import { deadLetterTopicOf } from '../config/planner.js'
import type { Run } from '../running/run.js'
import { Appender, type Outgoing } from './appender.js'
import { shownName } from './names.js'

export interface DeadLetter {
  readonly record: Outgoing
  readonly reason: string
  /** Further headers, which say where it came from and how to send it again. */
  readonly notes: Notes
}

type Notes = Readonly<Record<string, string | undefined>>

/** A dead letter as it is read back. */
export interface StoredLetter {
  /** Tells it from every other. */
  readonly id: string
  /** With the headers that it had before it was rejected. */
  readonly record: StreamRecord
  readonly notes: Notes
}

/** Sends letters again, and resolves to the number that became dead letters once more. */
export type Resend = (letters: readonly StoredLetter[]) => Promise<number>

export const deadLetterCreation = { contentType: 'application/octet-stream', partitions: 1 }

/** The added headers are those from the last `pico_error` on. */
export function letterOf(stored: StreamRecord, id: string): StoredLetter {
  const { headers } = stored
  const first = headers.findLastIndex(({ name }) => name === 'pico_error')
  const added = first < 0 ? [] : headers.slice(first)
  return {
    id,
    record: { ...stored, headers: headers.slice(0, headers.length - added.length) },
    notes: Object.fromEntries(added.map(({ name, value }) => [name, value ? utf8(value) : ''])),
  }
}

const reasonLengthMax = 2000

/** Stores the records that a connector rejects, with the reason in a header. */
export class DeadLetters {
  readonly #run: Run
  readonly #appender: Appender
  readonly #oneAtATime = pLimit(1)

  constructor(run: Run) {
    this.#run = run
    this.#appender = new Appender(run, { recordsMax: 1000, create: deadLetterCreation })
  }

  async store(letters: readonly DeadLetter[]): Promise<void> {
    const [first] = letters
    if (!first) return
    const { plan, log, meter } = this.#run
    const topic = deadLetterTopicOf(plan.definition)
    if (topic === null) {
      const { pico_topic, pico_partition, pico_offset } = first.notes
      const place = pico_topic ? ` at ${pico_topic}:${pico_partition}:${pico_offset}` : ''
      throw new FatalError(
        `a record${place} was rejected, and dead_letter_topic is "": ${first.reason}`,
      )
    }
    const items = letters.map((letter) => ({ offset: 0n, value: this.#recordOf(letter) }))
    const [refusal] = await this.#oneAtATime(() => this.#appender.append(topic, items))
    if (refusal) throw new FatalError(`cannot store a rejected record: ${refusal.reason}`)
    meter.count('dead_lettered', letters.length)
    log.warn(`Sent rejected records to ${shownName(topic)}`, {
      count: letters.length,
      first: first.reason,
    })
  }

  #recordOf({ record, reason, notes }: DeadLetter): Outgoing {
    const { plan, secrets } = this.#run
    const added = Object.entries({
      pico_error: secrets.redact(reason).slice(0, reasonLengthMax),
      pico_connector: plan.definition.key,
      ...notes,
    }).map(([name, value]) => ({ name, value: Buffer.from(value) }))
    return { ...record, headers: [...record.headers, ...added] }
  }
}
