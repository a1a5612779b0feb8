import { randomInt } from 'node:crypto'
import { pause } from '@picomq/connector-sdk'
import type { SourceBlock } from '../config/definition-schema.js'
import { deadLetterTopicOf } from '../config/planner.js'
import type { BodyCodec } from '../formats/body.js'
import type { Run } from '../running/run.js'
import { Appender, type AppenderOptions } from '../topics/appender.js'
import { isKind } from '../topics/client.js'
import { deadLetterCreation } from '../topics/dead-letters.js'
import { creationOf, fixedTopicsOf } from './outlet.js'

/** A hold that was confirmed this recently is taken to stand. */
const trustMs = 1000
/** A new holder waits this long, so that the old one can store and save the batch in its hands. */
const handOverMs = 1500

/** The source's first fixed topic, or the dead-letter topic of one that routes every record. */
function homeOf({ plan }: Run): { topic: string; create: AppenderOptions['create'] } {
  const { definition, codecs } = plan
  for (const [index, block] of (definition.topics as SourceBlock[]).entries()) {
    const [topic] = fixedTopicsOf(block)
    if (topic !== undefined) return { topic, create: creationOf(block, codecs[index] as BodyCodec) }
  }
  const topic = deadLetterTopicOf(definition) ?? `/dlq/${definition.key}`
  return { topic, create: deadLetterCreation }
}

/**
 * The right to run a source, which one process has at a time. It is the epoch of a producer that
 * stores no record, so it needs no right beyond appending.
 */
export class Hold {
  readonly #run: Run
  readonly #topic: string
  readonly #appender: Appender
  #epoch = 0
  #confirmedAtMs = -Infinity

  constructor(run: Run) {
    const { topic, create } = homeOf(run)
    this.#run = run
    this.#topic = topic
    this.#appender = new Appender(run, { recordsMax: 1, create })
  }

  /** Fences any other process that runs this key. Load the state only after this. */
  async take(): Promise<void> {
    const run = this.#run
    let displaced = false
    const bid = async (): Promise<void> => {
      try {
        await this.#claim()
      } catch (error) {
        if (!isKind(error, 'stale_epoch') || error.producerEpoch === undefined) throw error
        displaced = true
        // Two that start together must not pick the same epoch.
        this.#epoch = error.producerEpoch + randomInt(1, 2 ** 20)
        await bid()
      }
    }
    await run.persist(async () => {
      // Epoch 0 is below every holder's, so its refusal tells that there is one.
      await bid()
      if (this.#epoch > 0) return
      this.#epoch = randomInt(1, 2 ** 20)
      await bid()
    }, run.stopping)
    if (displaced) await pause(handOverMs, run.stopping)
  }

  /** Fails for good if another process has taken over. With `now`, no earlier answer counts. */
  async confirm({ now = false } = {}): Promise<void> {
    if (!now && performance.now() - this.#confirmedAtMs < trustMs) return
    await this.#run.persist(() => this.#claim())
  }

  async #claim(): Promise<void> {
    const { pico, plan, aborted: signal } = this.#run
    const stamp = { id: `picomq-connect-source-${plan.definition.key}`, epoch: this.#epoch, seq: 0 }
    const askedAtMs = performance.now()
    const claim = (): Promise<void> =>
      pico.stream(this.#topic).claim(stamp, { partition: 0, signal })
    await claim().catch(async (error) => {
      if (!isKind(error, 'not_found')) throw error
      await this.#appender.prepare(this.#topic, { fresh: true })
      await claim()
    })
    this.#confirmedAtMs = askedAtMs
  }
}
