/** What one run measured, by a label that holds its unit, such as `appends/s`. */
export type Figures = Readonly<Record<string, number>>

export interface Trial {
  /** A duration or a size under `--scale`. At least `least`. */
  scaled(full: number, least?: number): number
  /** Stops `service` when the run ends. */
  use<Service extends { stop(): unknown }>(service: Service): Service
  /** A new folder, removed when the run ends. */
  folder(): string
  /** Flags for the Node that runs PicoMQ. */
  readonly nodeArgs: readonly string[]
}

export interface Target {
  readonly label: string
  value(median: (subject: string, figure: string) => number): number
  readonly atLeast?: number
  readonly atMost?: number
}

/** The default export of each file in `scenarios/`. The file's name is the scenario's. */
export interface Scenario {
  readonly title: string
  /** The load and the checks, for the docs. */
  readonly method: string
  /** The figure to draw. */
  readonly chart?: string
  /** The page in `docs` that shows it, if not `performance.md`. */
  readonly page?: string
  /** How often each subject runs, if not three times. */
  readonly runs?: number
  /** Each starts what it needs, measures, and throws if the wrong thing was stored. */
  readonly subjects: Readonly<Record<string, (trial: Trial) => Promise<Figures>>>
  readonly targets: readonly Target[]
}

/** One subject's figure over another's. */
export function ratio(figure: string, subject: string, peer: string): Target['value'] {
  return (median) => median(subject, figure) / median(peer, figure)
}
