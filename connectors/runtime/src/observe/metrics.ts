import { Counter, Gauge, Histogram, Registry } from 'prom-client'
import { type ConnectorType, connectorTypes } from '../config/definition-schema.js'
import type { Identity } from '../definitions/entry.js'
import type { Telemetry } from './telemetry.js'

const counted = {
  produced: 'Records that a source has read',
  sent: 'Records that a source has stored in topics',
  consumed: 'Records that a sink has read from topics',
  processed: 'Records that a sink has written',
  dead_lettered: 'Records stored in the dead-letter topic',
  errors: 'Failed attempts, errors that a connector logs, and gaps left by trimming',
}

export type Count = keyof typeof counted
export type Stage = 'poll' | 'transform' | 'append' | 'state_save' | 'write' | 'commit'

/** One connector's figures. They outlast its restarts. */
export interface Meter {
  readonly totals: Readonly<Partial<Record<Count, number>>>
  count(what: Count, amount: number): void
  time<Result>(stage: Stage, task: () => Result | Promise<Result>): Promise<Result>
}

export type Census = (type: ConnectorType) => { total: number; running: number }

const countsOf = {
  source: ['produced', 'sent', 'dead_lettered', 'errors'],
  sink: ['consumed', 'processed', 'dead_lettered', 'errors'],
} satisfies Record<ConnectorType, Count[]>

export class Metrics {
  readonly registry = new Registry()
  readonly #telemetry: Telemetry | undefined
  readonly #meters = new Map<string, Meter>()
  readonly #counters = new Map<string, Counter>()
  readonly #stages: Histogram

  constructor(census: Census, telemetry: Telemetry | undefined) {
    this.#telemetry = telemetry
    const registers = [this.registry]
    const labelNames = ['connector_key', 'connector_type']
    for (const [what, help] of Object.entries(counted)) {
      const name = `picomq_connector_${what === 'errors' ? '' : 'messages_'}${what}_total`
      this.#counters.set(what, new Counter({ name, help, labelNames, registers }))
    }
    this.#stages = new Histogram({
      name: 'picomq_connector_stage_duration_seconds',
      help: 'The time that a batch spends in each stage',
      labelNames: [...labelNames, 'stage'],
      buckets: [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60],
      registers,
    })
    for (const type of connectorTypes) {
      for (const what of ['total', 'running'] as const) {
        new Gauge({
          name: `picomq_connectors_${type}s_${what}`,
          help: `The number of ${type}s that are ${what === 'total' ? 'defined' : what}`,
          registers,
          collect() {
            this.set(census(type)[what])
          },
        })
      }
    }
  }

  meterOf({ type, key }: Identity): Meter {
    const known = this.#meters.get(`${type} ${key}`)
    if (known) return known
    const labels = { connector_key: key, connector_type: type }
    const totals: Partial<Record<Count, number>> = {}
    const meter: Meter = {
      totals,
      count: (what, amount) => {
        totals[what] = (totals[what] ?? 0) + amount
        this.#counters.get(what)?.inc(labels, amount)
      },
      time: async (stage, task) => {
        const stopTimer = this.#stages.startTimer({ ...labels, stage })
        const span = this.#telemetry?.startSpan(stage, labels)
        try {
          return await task()
        } catch (error) {
          span?.setAttribute('error', true)
          throw error
        } finally {
          stopTimer()
          span?.end()
        }
      },
    }
    for (const what of countsOf[type]) meter.count(what, 0)
    this.#meters.set(`${type} ${key}`, meter)
    return meter
  }
}
