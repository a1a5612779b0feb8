import type { Clock, Logger } from '@picomq/common'
import type { IncarnationRow, Metadata } from '@picomq/metadata'
import type { Engine } from '@picomq/s3stream'
/** What the lease holder's jobs work with. */
export interface UpkeepHost {
  readonly clock: Clock
  readonly logger: Logger
  readonly newId: () => string
  readonly metadata: Metadata
  readonly engine: Engine
  readonly self: Pick<IncarnationRow, 'id' | 'walId'>
  readonly gcGraceMs: number
}
