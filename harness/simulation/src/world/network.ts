import type { Process } from './process.js'
import type { Random } from './random.js'
import type { Scheduler } from './scheduler.js'

export interface Weather {
  /** How likely a request is to fail, with or without having had its effect. */
  failureRate: number
  /** How likely a request or a reply is to take seconds rather than milliseconds. */
  stallRate: number
}

export interface Request<Result> {
  readonly to: 'store' | 'database'
  readonly effect: () => Promise<Result>
  readonly failure: () => Error
  /** Is told how to make a request that is still on its way arrive now. */
  readonly onSent?: (arrive: () => void) => void
}

/** Carries requests to the store and the database: slowly, out of order, or not at all. */
export class Network {
  readonly #scheduler: Scheduler
  readonly #random: Random
  readonly weather: Weather

  constructor(scheduler: Scheduler, random: Random, weather: Weather) {
    this.#scheduler = scheduler
    this.#random = random
    this.weather = weather
  }

  /** A request that has left has its effect even if its sender dies or gives up first. */
  send<Result>(from: Process, { to, effect, failure, onSent }: Request<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (from.dead) return
      const cutOff = this.#scheduler.nowMs < from.cutOffUntilMs[to]
      // One failure ends a start, so at the full rate few nodes would get as far as serving.
      const fails =
        cutOff || this.#random.chance(this.weather.failureRate / (from.starting ? 8 : 1))
      if (fails) from.after(this.#latencyMs() + (cutOff ? 200 : 0), () => reject(failure()))
      if (cutOff || (fails && this.#random.chance(0.5))) return

      let arrived = false
      const arrive = (): void => {
        if (arrived) return
        arrived = true
        const reply = (settle: () => void): void =>
          void (fails || from.after(this.#latencyMs(), settle))
        effect().then(
          (result) => reply(() => resolve(result)),
          (error) => reply(() => reject(error)),
        )
      }
      const late = fails && this.#random.chance(0.3)
      this.#scheduler.after(late ? this.#random.int(1, 6000) : this.#latencyMs(), arrive)
      onSent?.(arrive)
    })
  }

  #latencyMs(): number {
    return this.#random.int(1, this.#random.chance(this.weather.stallRate) ? 2500 : 8)
  }
}
