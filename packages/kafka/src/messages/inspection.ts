import type { Api } from '../wire/api.js'
import { array, bool, int8, int16, int32, int64, list, string } from '../wire/fields.js'

const partitionsByTopic = array({ name: string, partitionIndexes: list(int32) })

export const DescribeLogDirs = {
  key: 35,
  versions: [0, 4],
  flexibleFrom: 2,
  request: { topics: partitionsByTopic.nullable() },
  response: {
    throttleTimeMs: int32,
    errorCode: int16.from(3),
    results: array({
      errorCode: int16,
      logDir: string,
      topics: array({
        name: string,
        partitions: array({
          partitionIndex: int32,
          partitionSize: int64,
          offsetLag: int64,
          isFutureKey: bool,
        }),
      }),
      totalBytes: int64.from(4).or(-1),
      usableBytes: int64.from(4).or(-1),
    }),
  },
} satisfies Api

export const DescribeAcls = {
  key: 29,
  versions: [0, 3],
  flexibleFrom: 2,
  request: {
    resourceTypeFilter: int8.or(1),
    resourceNameFilter: string.nullable(),
    patternTypeFilter: int8.from(1).or(3),
    principalFilter: string.nullable(),
    hostFilter: string.nullable(),
    operation: int8.or(1),
    permissionType: int8.or(1),
  },
  response: {
    throttleTimeMs: int32,
    errorCode: int16,
    errorMessage: string.nullable(),
    resources: array({}),
  },
} satisfies Api

export const DescribeProducers = {
  key: 61,
  versions: [0, 0],
  flexibleFrom: 0,
  request: { topics: partitionsByTopic },
  response: {
    throttleTimeMs: int32,
    topics: array({
      name: string,
      partitions: array({
        partitionIndex: int32,
        errorCode: int16,
        errorMessage: string.nullable().or(null),
        activeProducers: array({
          producerId: int64,
          producerEpoch: int32,
          lastSequence: int32,
          lastTimestamp: int64,
          coordinatorEpoch: int32.or(-1),
          currentTxnStartOffset: int64.or(-1),
        }),
      }),
    }),
  },
} satisfies Api

export const ListPartitionReassignments = {
  key: 46,
  versions: [0, 0],
  flexibleFrom: 0,
  request: { timeoutMs: int32, topics: partitionsByTopic.nullable() },
  response: {
    throttleTimeMs: int32,
    errorCode: int16,
    errorMessage: string.nullable().or(null),
    topics: array({}),
  },
} satisfies Api
