import {
  awsEnv,
  eventually,
  type Minio,
  missing,
  type Postgres,
  s3Credentials,
  startMinio,
  startPostgres,
} from '@picomq/harness-services'
import postgres from 'postgres'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { runPico } from '../../src/index.js'
import { resolveCompose, startServices } from './compose.js'
import { succeed, textOf } from './repo.js'

const overlay = 'compose.connectors.yml'

async function expectRoundTrip(writeUrl, readUrl, headers = {}) {
  const send = (url, options) =>
    fetch(`${url}/orders`, { headers: { ...headers, 'Content-Type': 'text/plain' }, ...options })
  expect((await send(writeUrl, { method: 'PUT' })).ok).toBe(true)
  for (const url of [writeUrl, readUrl]) {
    // A client on the host cannot follow a redirect to a container.
    const answer = await send(url, { method: 'POST', body: 'placed', redirect: 'manual' })
    expect(answer.ok).toBe(true)
  }
  expect(await (await send(readUrl)).json()).toMatchObject([{ body: 'placed' }, { body: 'placed' }])
}

describe.skipIf(missing('docker-compose'))('compose', () => {
  test.each([
    ['compose.lite.yml', [4437, 9090, 9092]],
    ['compose.yml', [4437, 9090, 9092]],
    ['compose.cluster.yml', [4437, 4438, 9090, 9091, 9092, 9093]],
  ])('%s publishes on loopback only, with or without connectors', async (file, ports) => {
    const published = async (...files) =>
      Object.values(await resolveCompose('aio', files))
        .flatMap((service) => service.ports ?? [])
        .map((port) => `${port.host_ip}:${port.published}`)
        .sort()
    const onLoopback = (all) => all.map((port) => `127.0.0.1:${port}`).sort()
    expect(await published(file)).toEqual(onLoopback(ports))
    expect(await published(file, overlay)).toEqual(onLoopback([...ports, 8081]))
  })

  test('byo names what its .env lacks', async () => {
    await expect(resolveCompose('byo', ['compose.yml'])).rejects.toThrow(/PICO_\w+.*set it in .env/)
  })

  test('the lite node runs the example pipeline, and both stop on SIGTERM', async () => {
    const { programs, url } = await startServices(
      await resolveCompose('aio', ['compose.lite.yml', overlay]),
    )
    await expectRoundTrip(url(4437), url(4437))
    await eventually(() => programs.connectors.stdout().includes('"sequence":0'))
    expect((await fetch(`${url(8081)}/sinks`)).status).toBe(401)
    expect(await programs.connectors.stop()).toMatchObject({ code: 0 })
    expect(await programs.pico.stop()).toMatchObject({ code: 0 })
    await expect(programs.pico.checkHealth()).rejects.toThrow('exited with 1')
  })

  describe.skipIf(missing('postgres') || missing('minio'))('with MinIO for RustFS', () => {
    let database: Postgres
    let minio: Minio
    beforeAll(async () => {
      ;[database, minio] = await Promise.all([startPostgres(), startMinio()])
    })
    afterAll(() => Promise.all([database.stop(), minio.stop()]))

    // The first node is compose.yml's own, which the cluster's file includes.
    test('the cluster makes its bucket, and serves a topic from both nodes', async () => {
      const services = await resolveCompose('aio', ['compose.cluster.yml'], {
        S3_ACCESS_KEY: s3Credentials.accessKeyId,
        S3_SECRET_KEY: s3Credentials.secretAccessKey,
      })
      const user = services.postgres.environment.POSTGRES_USER
      const sql = postgres(database.url)
      await sql`create role ${sql(user)} login superuser`.finally(() => sql.end())
      await database.createDatabase(user)

      const [command, ...args] = services.bucket.entrypoint.map((word) =>
        word.replaceAll('$$', '$').replace('http://rustfs:9000', minio.endpoint),
      )
      for (const _ of ['new', 'there already']) {
        await succeed({ command, args, env: services.bucket.environment })
      }
      const backends = { 'postgres:5432': database.port, 'rustfs:9000': minio.port }
      const { url } = await startServices(services, backends)
      await expectRoundTrip(url(4437), url(4438))
    })

    test("the mirror overlay has the guide's files, and follows its update", async () => {
      const guide = textOf('docs/migrate.md')
      for (const name of ['shop', 'mirror'])
        expect(guide).toContain(textOf(`harness/aio/mirror/${name}.toml`))
      const services = await resolveCompose('aio', /COMPOSE_FILE=(.*)/.exec(guide)[1].split(':'))
      const shop = await database.createDatabase(services.shop.environment.POSTGRES_DB)
      for (const line of textOf('harness/aio/mirror/shop.sql').trim().split('\n'))
        await database.query(line, shop)
      await startServices(services, { 'shop:5432': database.port })
      const [update, show] = [...guide.matchAll(/psql -U postgres (\w+) -c "(.*)"/g)].map(
        ([, name, text]) =>
          () =>
            database.query(text, shop.replace(/shop$/, name)),
      )
      await eventually(async () => expect(await show()).toHaveLength(2))
      await update()
      await eventually(async () => expect(await show()).toContainEqual(['1', 'kettle', '9.50']))
    })

    test('byo serves only those with a token', async () => {
      const token = (await runPico(['auth', 'generate', 'root'])).stdout.trim()
      const services = await resolveCompose('byo', ['compose.yml'], {
        ...awsEnv,
        PICO_META_URL: await database.createDatabase(),
        PICO_STORAGE: minio.uri(await minio.createBucket()),
        PICO_AUTH_BOOTSTRAP_TOKEN: token,
      })
      expect(services.pico.ports.map((port) => port.host_ip)).toEqual(Array(3).fill('127.0.0.1'))
      const { url } = await startServices(services)
      await expectRoundTrip(url(4437), url(4437), { Authorization: `Bearer ${token}` })
      expect((await fetch(`${url(4437)}/orders`)).status).toBe(401)
    })
  })
})
