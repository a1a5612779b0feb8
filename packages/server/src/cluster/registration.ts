import { type Clock, sleep } from '@picomq/common'
import { type IncarnationRow, type Metadata, runningIncarnations } from '@picomq/metadata'
import type { ServiceOptions } from '../node/options.js'

/** How many of an earlier run's heartbeats must fail to come before this one replaces it. */
const missedBeats = 3

/** Starts this run of the node. A second start by mistake fails without harming the first. */
export async function register(
  { metadata, clock, options }: { metadata: Metadata; clock: Clock; options: ServiceOptions },
  run: { id: string; walId: string; walLocation: string },
): Promise<IncarnationRow> {
  const { nodeId, nodeEpoch, weight, httpAddress, kafkaAddress } = options
  const running = await metadata.read(runningIncarnations)
  const earlier = running.find((row) => row.nodeId === nodeId && row.state === 'live')
  const abandoned = options.acceptLoss ? running.filter(({ walId }) => walId !== run.walId) : []
  // No seal can stop a writer whose WAL is out of reach, so it must have been silent for long.
  if (abandoned.length > 0 && !metadata.exclusive)
    await sleep(
      clock,
      Math.max(options.nodeTimeoutMs, ...abandoned.map(({ timeoutMs }) => timeoutMs)),
    )
  else if (earlier && !metadata.exclusive) {
    await sleep(clock, missedBeats * earlier.heartbeatIntervalMs)
  }
  return metadata.execute('register', {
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
  })
}
