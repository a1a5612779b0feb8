import { sleep } from '@picomq/common'
import { type IncarnationRow, runningIncarnations } from '@picomq/metadata'
import type { ServiceOptions } from '../node/options.js'
import { findWitness, type WitnessHost } from './witness.js'

/** How many of a run's heartbeats must fail to come before a starting node takes it for dead. */
const missedBeats = 3

/** Starts this run of the node. A second start by mistake fails without harming the first. */
export async function register(
  host: WitnessHost & { options: ServiceOptions },
  run: { id: string; walId: string; walLocation: string },
): Promise<IncarnationRow> {
  const { metadata, clock, options } = host
  const { nodeId, nodeEpoch, weight, httpAddress, kafkaAddress } = options
  for (;;) {
    const running = await metadata.read(runningIncarnations)
    const live = running.filter(({ state }) => state === 'live')
    const earlier = live.find((row) => row.nodeId === nodeId)
    // Another WAL altogether is refused below, with the place of the right one.
    const others = live.filter((row) => row !== earlier && row.walId === run.walId)
    const abandoned = options.acceptLoss ? running.filter(({ walId }) => walId !== run.walId) : []
    const [witnessed] = metadata.exclusive
      ? [false]
      : await Promise.all([
          others.length > 0 &&
            findWitness(host, { id: run.id, others, silenceMs: silenceOf(others) }),
          earlier && sleep(clock, silenceOf([earlier])),
          // No seal can stop a writer whose WAL is out of reach, so it must have been silent for long.
          abandoned.length > 0 &&
            sleep(
              clock,
              Math.max(options.nodeTimeoutMs, ...abandoned.map(({ timeoutMs }) => timeoutMs)),
            ),
        ])
    const self = await metadata.execute('register', {
      ...run,
      nodeId,
      nodeEpoch,
      weight,
      httpAddress,
      kafkaAddress,
      heartbeatIntervalMs: options.heartbeatIntervalMs,
      timeoutMs: metadata.exclusive ? 0 : options.nodeTimeoutMs,
      // A lone node has nobody to disagree with.
      proposal: options.proposal && {
        ...options.proposal,
        ...(metadata.exclusive && { replace: true }),
      },
      replaces: earlier ? { id: earlier.id, heartbeat: earlier.heartbeat } : null,
      abandons: abandoned.map(({ id, heartbeat }) => ({ id, heartbeat })),
      silent: witnessed ? null : live.map(({ id }) => id),
    })
    if (self) return self
  }
}

function silenceOf(runs: readonly IncarnationRow[]): number {
  return missedBeats * Math.max(...runs.map(({ heartbeatIntervalMs }) => heartbeatIntervalMs))
}
