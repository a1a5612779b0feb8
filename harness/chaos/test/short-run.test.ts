import { findProgram, missing } from '@picomq/harness-services'
import { test } from 'vitest'
import { runChaos } from '../src/index.js'

const hasKafkaClients = findProgram('python', 'kafka-clients') !== undefined
const lacksBackend =
  missing('postgres') || missing('minio') || missing('kafka-clients', hasKafkaClients)

// Every kind of fault comes once, on one WAL or the other.
test.skipIf(lacksBackend).concurrent.for([
  {
    wal: 'bucket',
    routing: 'redirect',
    kinds: [
      'kill',
      'cut-from-store',
      'strand-from-store',
      'lose-postgres',
      'fail-over-to-lagging-replica',
    ],
  },
  {
    wal: 'postgres',
    routing: 'proxy',
    kinds: ['terminate', 'freeze', 'cut-from-postgres', 'strand-from-postgres', 'restart-postgres'],
  },
])('faults on the $wal WAL lose nothing', { timeout: 360_000 }, async (options, { expect }) => {
  const report = await runChaos({ ...options, seed: options.wal, faults: 5 })
  expect(report.problems).toEqual([])
  expect(report.faults).toBe(5)
  expect(report.acknowledged).toBeGreaterThan(0)
})
