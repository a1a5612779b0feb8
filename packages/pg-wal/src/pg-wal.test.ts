import { randomBytes } from 'node:crypto'
import {
  eventually,
  missing,
  type Postgres,
  startPgBouncer,
  startPostgres,
} from '@picomq/harness-services'
import { testContract, walContract } from '@picomq/s3stream/testing'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { openPgWal } from './index.js'

describe.skipIf(missing('postgres') || missing('pgbouncer'))('the WAL in Postgres', () => {
  let server: Postgres
  beforeAll(async () => {
    server = await startPostgres({
      settings: { synchronous_commit: 'off', wal_writer_delay: '10s' },
    })
  })
  afterAll(() => server.stop())

  async function open(url) {
    const wal = await openPgWal(url)
    onTestFinished(() => wal.close())
    return wal
  }

  const query = (url, text) => server.query(text, url)

  testContract(test, walContract, async () => openPgWal(await server.createDatabase()))

  test('nodes that start together agree on one marker', async () => {
    const url = await server.createDatabase()
    const ids = await Promise.all(['a', 'b', 'c'].map(async (id) => (await open(url)).identify(id)))
    expect(new Set(ids).size).toBe(1)
  })

  test('a full batch is stored uncompressed, and survives a crash of the server', async () => {
    const url = await server.createDatabase()
    const wal = await open(url)
    const bytes = Buffer.alloc(8 * 2 ** 20, randomBytes(8))
    await wal.write('a', 0, bytes)
    await server.stop()
    await expect(wal.write('a', 1, bytes)).rejects.toMatchObject({
      name: 'EngineError',
      code: 'store',
    })
    await server.restart()
    const slot = (await eventually(() => wal.seal('a', 0))).slots.get(0)
    expect(slot.equals(bytes)).toBe(true)
    const [[size]] = await query(
      url,
      'select pg_column_size(bytes) from pico_wal_slots where slot = 0',
    )
    expect(size).toBe(bytes.length)
  })

  test('a newer format and an unsafe URL are refused', async () => {
    const url = await server.createDatabase()
    await expect(open(`${url}?synchronousCommit=off`)).rejects.toThrow('allowUnsafe=true')
    await open(url)
    await query(url, 'update pico_wal_marker set version = 99')
    await expect(open(url)).rejects.toMatchObject({ code: 'too_new' })
  })

  test('what was written through a pooler survives a crash of the server', async () => {
    const url = await server.createDatabase()
    const pooler = await startPgBouncer(server, { mode: 'transaction' })
    onTestFinished(pooler.stop)
    const wal = await open(pooler.via(url))
    // Connections that the WAL has never seen, and that the pooler hands out in turn.
    await Promise.all([1, 2, 3, 4].map(() => query(pooler.via(url), 'select pg_sleep(0.1)')))
    for (let slot = 0; slot < 21; slot++) await wal.write('a', slot, Buffer.from(`slot ${slot}`))
    await server.restart()
    expect(await (await open(url)).seal('a', 0)).toMatchObject({ sealSlot: 21 })
  })

  test('its tables are private, and work under a publication for all tables', async () => {
    const url = await server.createDatabase()
    await query(url, 'create role anon')
    await query(url, 'alter default privileges grant all on tables to anon, public')
    await query(url, 'create publication everything for all tables')
    expect(await (await open(url)).identify('id')).toBe('id')
    await expect(query(url, 'set role anon; table pico_wal_slots')).rejects.toThrow('denied')
  })

  test('no write succeeds before the synchronous standby has it', async () => {
    const url = await server.createDatabase()
    const wal = await open(url)
    const replica = await server.startReplica()
    onTestFinished(replica.stop)
    await replica.stop()
    const waiting = `select pid from pg_stat_activity where wait_event = 'SyncRep'`
    const write = () => wal.write('a', 0, Buffer.from('bytes')).then(() => 'written', String)
    async function stuck(call = write) {
      const outcome = call()
      const waits = eventually(async () => (await server.query(waiting)).length > 0)
      expect(await Promise.race([outcome, waits.then(() => 'waits')])).toBe('waits')
      return { outcome }
    }
    const synchronous = { settings: { synchronous_standby_names: '*' } }
    await server.restart(synchronous)
    const first = await stuck()
    await server.restart(synchronous)
    expect(await first.outcome).toMatch('cannot use')

    // The row is there now, on the primary alone.
    const second = await stuck()
    await server.query(`select pg_cancel_backend(pid) from (${waiting}) waiting`)
    expect(await second.outcome).toMatch('has not reached its synchronous standby')

    const seal = () => wal.seal('b', 0).then(() => 'sealed', String)
    for (const _ of ['its own seal', 'a seal that it finds']) {
      const sealing = await stuck(seal)
      await server.query(`select pg_cancel_backend(pid) from (${waiting}) waiting`)
      expect(await sealing.outcome).toMatch('has not reached its synchronous standby')
    }

    const third = await stuck()
    await replica.restart()
    expect(await third.outcome).toBe('written')
    await server.stop()
    await replica.promote()
    const promoted = await open(url.replace(server.port, replica.port))
    expect(String((await promoted.seal('a', 0)).slots.get(0))).toBe('bytes')
  })
})
