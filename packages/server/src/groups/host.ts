import type { Logger } from '@picomq/common'
import type { Topic } from '../api/topic.js'
import type { CoordinatorHost } from '../coordination/coordinator.js'

/** What groups need from their node. Nothing here checks rights. */
export interface GroupHost extends CoordinatorHost {
  readonly logger: Logger
  newId(): string
  topicNamed(name: string): Promise<Topic | undefined>
  topicWithId(id: string): Promise<Topic | undefined>
}
