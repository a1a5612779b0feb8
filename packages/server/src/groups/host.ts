import type { Clock, Logger, NodeAddress } from '@picomq/common'
import type { PartitionReader, PartitionTrimmer, PartitionWriter } from '../api/partition.js'
import type { Topic } from '../api/topic.js'

export type GroupStream = PartitionReader & Pick<PartitionWriter, 'append'> & PartitionTrimmer

/** What the coordinator needs from its node. Nothing here checks rights. */
export interface GroupHost {
  readonly clock: Clock
  readonly logger: Logger
  readonly self: NodeAddress
  newId(): string
  /** Hidden streams. These fail with `not_found`, and `open` also with `not_owner`. */
  readonly internal: {
    open(name: string, options: { create: boolean }): Promise<GroupStream>
    locate(name: string, options: { create: boolean }): Promise<NodeAddress>
    list(prefix: string, startAfter: string | undefined, limit: number): Promise<string[]>
    delete(name: string): Promise<void>
  }
  /** Whether this node serves a hidden stream, or will. It does not open the stream. */
  leads(name: string): Promise<boolean>
  topicNamed(name: string): Promise<Topic | undefined>
  topicWithId(id: string): Promise<Topic | undefined>
}
