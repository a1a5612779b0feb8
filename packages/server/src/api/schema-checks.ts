import type { RecordInput } from '@picomq/protocol'
import type { Topic } from './topic.js'

/** What topics need to know of schemas. */
export interface SchemaChecks {
  /** Fails with `bad_request` unless a topic can be bound to its `schema`, if it has one. */
  requireKnown(topic: Pick<Topic, 'schema' | 'schemaValidate'>): Promise<void>
  /** Fails with `schema_violation`, which carries the index of the first record at fault. */
  check(
    topic: Pick<Topic, 'name' | 'schema' | 'schemaEnvelope'>,
    records: readonly RecordInput[],
  ): Promise<void>
}
