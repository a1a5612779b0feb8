import type { Grant, Operation } from '@picomq/auth'

/** The bit of each of Kafka's ACL operations. */
const bit = {
  read: 3,
  write: 4,
  create: 5,
  delete: 6,
  alter: 7,
  describe: 8,
  describeConfigs: 10,
  alterConfigs: 11,
  idempotentWrite: 12,
} as const

const rights = {
  topic: {
    read: 'read',
    write: 'append',
    create: 'create',
    delete: 'delete',
    alter: 'create',
    describe: 'head',
    describeConfigs: 'head',
    alterConfigs: 'create',
  },
  group: { read: 'consume', delete: 'delete_group', describe: 'describe_group' },
  cluster: { create: 'create', describe: 'head', idempotentWrite: 'append' },
} as const satisfies Record<string, Partial<Record<keyof typeof bit, Operation>>>

/** A caller's rights as Kafka reports them. kafka-python fails if it asks and they are left out. */
export function authorizedOperations(
  grant: Grant,
  kind: keyof typeof rights,
  name?: string,
): number {
  return Object.entries(rights[kind])
    .filter(([, right]) => grant.allows(right, name))
    .reduce((mask, [operation]) => mask | (1 << bit[operation as keyof typeof bit]), 0)
}
