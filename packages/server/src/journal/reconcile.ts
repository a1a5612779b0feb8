import { PicoError, sleep } from '@picomq/common'
import { type HeadRow, type Published, runningIncarnations } from '@picomq/metadata'
import { stillBeating, timeoutOf } from '../cluster/witness.js'
import { emptySnapshot, type Snapshot } from './journal-store.js'
import { Restore, type RestoreHost } from './restore.js'
import { type RivalsHost, yieldToHolder } from './rivals.js'
import { compare } from './standing.js'

export interface Reconciled {
  readonly head: HeadRow
  readonly published: Published
  readonly snapshot: Snapshot | undefined
  /** This node has taken the bucket from one that will try to take it back. */
  readonly contested: boolean
}

/** Resolves once the database has all that the bucket has, and refuses if it may not be made to. */
export async function reconcile(
  host: RestoreHost & RivalsHost,
  { restore, isNew, adopted }: { restore: boolean; isNew: boolean; adopted: boolean },
): Promise<Reconciled> {
  const { backend, journal, clock, logger, acceptLoss } = host
  const database = `the metadata database ${backend.location}`
  const startedAtMs = clock.monotonic()
  let contested: boolean | undefined
  for (;;) {
    const standing = await compare((work) => backend.read(work), journal)
    const { head, snapshot } = standing
    if (standing.is === 'current') {
      const tookMs = Math.round(clock.monotonic() - startedAtMs)
      if (contested !== undefined)
        logger.info('restored the metadata', { commit: head.position, tookMs })
      return { head, published: standing.published, snapshot, contested: contested ?? false }
    }

    if (standing.is === 'ahead' && !adopted) {
      const fault = `${journal.location} lacks commits that ${database} wrote to it: ${standing.reason}`
      if (!acceptLoss) {
        throw new PicoError(
          'conflict',
          `${fault}. It may be a copy of the cluster's store: check --storage. If it is the right one, put the object back, or start once with --accept-loss to write the journal afresh from the database`,
        )
      }
      await requireUnused(host, fault)
      logger.warn(
        `${fault}. The journal is written afresh. Run "pico admin verify" to find records that are missing too`,
      )
      await new Restore(host, head).rebase((await journal.list(0)).at(-1) ?? 0)
      continue
    }

    const fault = `${database} is older than ${journal.location}: ${standing.reason}`
    const base = snapshot ?? (isNew ? emptySnapshot : undefined)
    if (!base)
      throw new PicoError(
        'durability',
        `${fault}, and no snapshot to restore from. If the first start of this version was cut short, delete the folder journal there`,
      )
    if (!restore) {
      throw new PicoError(
        'conflict',
        `${fault}. It has gone back, or another database has taken the bucket over. Start with --restore to bring it up to date`,
      )
    }
    if (!head.restore) await requireUnused(host, fault)
    if (contested === undefined) {
      contested = await yieldToHolder(host)
      logger.info('restoring the metadata', { from: journal.location, rows: base.rows })
    }
    await new Restore(host, head).run(base)
  }
}

/**
 * Nodes stop when their database falls behind their bucket. If they go on, it is this node that has
 * the wrong store, and it must not make their database match that.
 */
async function requireUnused({ backend, clock }: RestoreHost, fault: string): Promise<void> {
  if (backend.exclusive) return
  let beating = (await backend.read(runningIncarnations)).filter(({ state }) => state === 'live')
  // One may be about to find out, so it takes two spells to tell.
  for (let spell = 0; spell < 2 && beating.length > 0; spell++) {
    await sleep(clock, timeoutOf(beating))
    beating = stillBeating(beating, await backend.read(runningIncarnations))
  }
  if (!beating[0]) return
  throw new PicoError(
    'conflict',
    `${fault}, but node ${beating[0].nodeId} is running on that database: check that --storage is the same on every node, or stop that one`,
  )
}
