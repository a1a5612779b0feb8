import { FatalError, messageOf } from '@picomq/connector-sdk'
import { deadLetterTopicOf, type Plan } from './config/planner.js'
import { nameOf } from './definitions/entry.js'
import { Metrics } from './observe/metrics.js'
import { Run } from './running/run.js'
import type { Services } from './services.js'
import { sinkResender } from './sink/redrive.js'
import { sourceResender } from './source/redrive.js'
import { ConnectorState, knownTopicsOf } from './state/connector-state.js'
import { findTopic } from './topics/client.js'
import { letterOf, type Resend } from './topics/dead-letters.js'
import { shownName } from './topics/names.js'

interface Tally {
  sent: number
  rejected: number
  unusable: number
}

/** Goes from where the last redrive ended to where the topic ends now, so new letters wait. */
async function resendAll(run: Run, topic: string, resend: Resend, tally: Tally): Promise<void> {
  const { pico, plan } = run
  const { type, key } = plan.definition
  const group = pico.group(`picomq-connect-redrive-${type}-${key}`)
  const { id: topicId, partitions = 0 } = (await run.persist(() => findTopic(pico, topic))) ?? {}
  const committed = await run.persist(() => group.offsets())
  for (let partition = 0; partition < partitions; partition++) {
    const { start, next: end } = await run.persist(() => pico.stream(topic).head({ partition }))
    const done = committed.find((each) => each.topic === topic && each.partition === partition)
    for (let at = Math.max(Number(start), Number(done?.position ?? 0)); at < Number(end); ) {
      const options = { partition, topicId, count: Math.min(1000, Number(end) - at) }
      const page = await run.persist(() => pico.stream(topic).read(String(at), options))
      const own = page.records
        .map((record) => letterOf(record, `${topicId}-${partition}-${record.position}`))
        .filter(({ notes }) => notes.pico_connector === key)
        .filter(({ notes }) => (notes.pico_offset === undefined) === (type === 'source'))
      const usable = own.filter(({ notes }) => (notes.pico_body ?? 'redacted') === 'redacted')
      const rejected = await resend(usable)
      await run.persist(() => group.commit([{ topic, partition, position: page.next }]))
      tally.sent += usable.length - rejected
      tally.rejected += rejected
      tally.unusable += own.length - usable.length
      at = Number(page.next)
    }
  }
}

async function redriveOne({ pico, secrets, logs, store }: Services, plan: Plan): Promise<boolean> {
  const { definition, plugin, settings } = plan
  const { type, key } = definition
  const topic = deadLetterTopicOf(definition)
  if (topic === null) throw new FatalError(`the ${type} "${key}" has no dead_letter_topic`)
  const log = logs.of(definition, plan.verbose)
  const meter = new Metrics(() => ({ total: 0, running: 0 }), undefined).meterOf(definition)
  const parts = { plan, pico, secrets, log, meter, isDeadLetterTopic: () => false }
  const run = new Run(parts, { attemptsMax: 8 })
  const tally = { sent: 0, rejected: 0, unusable: 0 }
  let failure = ''
  try {
    const state = await ConnectorState.load(store, nameOf(definition))
    const knownTopics = (): string[] => knownTopicsOf(state)
    const context = {
      key,
      log,
      signal: run.aborted,
      state: undefined,
      checkOnly: false,
      knownTopics,
    }
    const sink =
      plugin.type === 'sink'
        ? await run.persist(async () => plugin.open(settings, context))
        : undefined
    const resend = sink ? sinkResender(run, sink) : sourceResender(run, state)
    await resendAll(run, topic, resend, tally).finally(() => sink?.close())
  } catch (error) {
    failure = `; then it failed: ${secrets.redact(messageOf(error))}`
  }
  process.stdout.write(
    `${type} ${key}: ${tally.sent} sent from ${shownName(topic)}, ${tally.rejected} rejected again` +
      `${tally.unusable > 0 ? `, ${tally.unusable} hold no record to send` : ''}${failure}\n`,
  )
  return !failure && tally.rejected + tally.unusable === 0
}

/** Sends a connector's dead letters again. Resolves to the exit code. */
export async function redrive(services: Services, key: string): Promise<number> {
  const defined = await services.definitions.entries()
  services.planner.checkVariables(defined)
  const all = defined.filter(({ active }) => active)
  const entries = all.filter((entry) => entry.key === key)
  if (entries.length === 0) {
    const keys = all.map((entry) => entry.key).join(', ')
    throw new FatalError(`no connector has the key "${key}"; there are: ${keys}`)
  }
  let whole = true
  for (const entry of entries) {
    if (!(await redriveOne(services, await services.planner.plan(entry)))) whole = false
  }
  return whole ? 0 : 1
}
