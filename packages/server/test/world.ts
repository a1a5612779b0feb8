import { systemClock } from '@picomq/common'
import { decodeBatch } from '@picomq/protocol/batch'
import { defaultEngineOptions, MemoryStore, ObjectWal, scopeStore } from '@picomq/s3stream'
import { openMetadata } from '@picomq/sql'
import { afterEach, vi } from 'vitest'
import { noAuth, startService } from '../src/index.js'

afterEach(() => vi.useRealTimers())

export const pass = (ms) => vi.advanceTimersByTimeAsync(ms)

/** Lets time pass until the promise settles. */
export async function settled(promise) {
  let done = false
  const watched = Promise.resolve(promise).finally(() => {
    done = true
  })
  watched.catch(() => {})
  for (let stepMs = 0; !done; stepMs = Math.min(stepMs + 1, 100)) await pass(stepMs)
  return watched
}

/** All that a watch tells until it is up to date, and its cursor after each batch. */
export async function catchUp(watcher) {
  const [changes, cursors] = [[], []]
  for (let batch = { upToDate: false }; !batch.upToDate; ) {
    batch = await settled(watcher.next())
    changes.push(...batch.changes)
    cursors.push(watcher.cursor)
  }
  return { changes, cursors }
}

export const recordsOf = (...bodies) =>
  bodies.map((body) => ({ key: null, headers: [], body: Buffer.from(body) }))

/** A database and a bucket in memory, on fake timers, for staging what nodes do to each other. */
export async function createWorld({ exclusive = true } = {}) {
  const database = await openMetadata('sqlite::memory:')
  vi.useFakeTimers({
    toFake: ['setTimeout', 'clearTimeout', 'setImmediate', 'Date', 'performance'],
  })
  let ids = 0
  const world = {
    database,
    store: new MemoryStore(),
    requests: [],
    warnings: [],
    start,
    keys,
    storedBytes,
    newDatabase: () => openMetadata('sqlite::memory:'),
  }

  async function keys(part, folder = '') {
    const names = (await world.store.list(folder)).map((name) => folder + name)
    const found = await Promise.all(
      names.map((name) => (name.endsWith('/') ? keys(part, name) : name)),
    )
    return found.flat().filter((key) => key.includes(part))
  }

  /** The bytes of records, in the WAL and in data objects. */
  async function storedBytes() {
    const objects = await Promise.all(
      (await keys(''))
        .filter((key) => !/journal|snapshot/.test(key))
        .map((key) => world.store.get(key)),
    )
    return objects.reduce((sum, { length }) => sum + length, 0)
  }

  async function start({
    engine,
    walStore,
    askNode,
    backend = database,
    conditionalWrites = true,
    ...options
  } = {}) {
    const holds = []
    const node = { databaseDown: false }
    /** Stops the next matching request before it has any effect, until it is released. */
    node.hold = (method, pattern) => {
      const hold = { method, pattern }
      const reached = new Promise((resolve) => Object.assign(hold, { arrive: resolve }))
      hold.released = new Promise((resolve) => Object.assign(hold, { release: resolve }))
      holds.push(hold)
      return { reached, release: hold.release }
    }
    /** Keeps back the reply to the next query, or the next that uses this table. */
    node.holdRead = (table = '') => node.hold('read', new RegExp(table))
    const passHold = async (method, key) => {
      const at = holds.findIndex((hold) => hold.method === method && hold.pattern.test(key))
      const [hold] = at < 0 ? [] : holds.splice(at, 1)
      hold?.arrive()
      await hold?.released
    }
    const { store } = world
    const bucket = { location: 'bucket', close: async () => {} }
    for (const method of ['put', 'create', 'get', 'list', 'delete']) {
      bucket[method] = async (key, more) => {
        world.requests.push(`${method} ${key}`)
        await passHold(method, key)
        return store[method](key, more)
      }
    }
    const reach = (call) => (node.databaseDown ? new Promise(() => {}) : call())
    const read = (work) => {
      const used = []
      const get = (tables, name) => used.push(name) && tables[name]
      return backend
        .read((tables) => work(new Proxy(tables, { get })))
        .finally(() => passHold('read', used.join()))
    }
    const warn = (message) => world.warnings.push(message)
    const starting = startService(
      {
        backend: {
          exclusive,
          serverChanges: 0,
          location: 'database',
          listen() {},
          read: (work) => reach(() => read(work)),
          commit: (request) => reach(() => backend.commit(request)),
        },
        bucket,
        conditionalWrites,
        openWal: async (id) => new ObjectWal(scopeStore(walStore ?? bucket, `${id}/`)),
        askNode,
        clock: systemClock,
        logger: { debug() {}, info() {}, warn, error: warn },
        newId: () => (++ids).toString(16).padStart(32, '0'),
      },
      {
        clusterName: 'test',
        nodeId: 1,
        nodeEpoch: null,
        weight: 1,
        httpAddress: `http://node-${options.nodeId ?? 1}`,
        kafkaAddress: null,
        bucketId: 0,
        heartbeatIntervalMs: 1000,
        nodeTimeoutMs: 5000,
        gcGraceMs: 10_000,
        eraseWithinMs: 7 * 86_400_000,
        allowMetadataRollback: false,
        acceptLoss: false,
        restore: false,
        journalIntervalMs: 0,
        streamIdleMs: 60_000,
        engine: { ...defaultEngineOptions, ...engine },
        ...options,
      },
    )
    return Object.assign(node, clientOf(await settled(starting)))
  }
  return world
}

function clientOf(service) {
  const { engine } = service.parts
  const session = service.gateway(noAuth).authenticate(undefined, 'pico')
  const send = async (name, request) =>
    (await session.open(name, 0, 'appendAndClose')).append(request)
  const read = async (name) => {
    const bodies = []
    for (let offset = 'start'; ; ) {
      const page = await (await session.open(name, 0, 'read')).read({ offset, maxBytes: 2 ** 20 })
      if (page.nextOffset === page.offset) return bodies
      offset = page.nextOffset
      for (const { batch } of page.batches) {
        for (const record of await decodeBatch(batch)) {
          if (record.offset >= page.offset) bodies.push(String(record.body))
        }
      }
    }
  }
  return {
    ...service.parts,
    service,
    session,
    send,
    create: (name, request = {}) => settled(session.create(name, request)),
    append: (name, ...bodies) => settled(send(name, { records: recordsOf(...bodies) })),
    read: (name) => settled(read(name)),
    trim: async (name, offset) =>
      settled((await settled(session.open(name, 0, 'trim'))).trim(offset)),
    watch: (request) =>
      settled(session.watch({ names: [{ prefix: '/' }], reads: false, onNews() {}, ...request })),
    flush: () => settled(engine.flush()),
    stop: () => settled(service.stop()),
    takeOver: (other) => engine.recover(other.incarnation),
  }
}
