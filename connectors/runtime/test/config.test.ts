import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { tempFolder } from '@picomq/harness-services'
import { expect, test } from 'vitest'
import { guard } from '../src/api/guard.js'
import { Planner } from '../src/config/planner.js'
import { Secrets } from '../src/config/secrets.js'
import { loadSettings } from '../src/config/settings.js'
import { DefinitionFolder } from '../src/definitions/folder.js'

const variable = (name) => `\${${name}}`
const sink = `type = "sink"
key = "to-db"
path = "target/release/libpicomq_connector_postgres_sink.so"
[[topics]]
topics = ["orders"]
[plugin_config]
connection_string = "postgres://app:${variable('PASSWORD')}@db/shop"
target_table = "é"
`

function folderWith(files) {
  const folder = tempFolder()
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content)
  return folder
}

async function planOf(content, variables = {}) {
  const environment = { PASSWORD: 'hunter22', ...variables }
  const folder = folderWith({ 'a.toml': content })
  const secrets = new Secrets(environment)
  const planner = new Planner(environment, secrets, folder)
  const [entry] = await new DefinitionFolder(folder).entries()
  return { ...(await planner.plan(entry)), shown: await planner.show(entry), secrets }
}

function settingsOf(toml, environment = {}) {
  return loadSettings(
    environment,
    new Secrets(environment),
    join(folderWith({ 'r.toml': toml }), 'r.toml'),
  )
}

test.each([
  ['plain', sink],
  ['CRLF and a BOM', `\ufeff${sink.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\ufeff${sink}`, 'utf16le')],
  ['other case', sink.replace('"sink"', '"Sink"')],
])('reads a file: %s', async (_, content) => {
  const { settings, shown, secrets } = await planOf(content)
  expect(settings).toMatchObject({
    connection_string: 'postgres://app:hunter22@db/shop',
    target_table: 'é',
  })
  expect(shown.plugin_config).toEqual({ connection_string: '***', target_table: 'é' })
  expect(secrets.redact('hunter22 at http://a:b@c')).toBe('*** at http://a:***@c')
})

test('variables override fields, as JSON unless the field is text', async () => {
  const { definition, settings, verbose } = await planOf(sink, {
    PICO_CONNECTORS_SINK_TO_DB_TOPICS: '[{"topics":["a.b"]}]',
    PICO_CONNECTORS_SINK_TO_DB_DEAD_LETTER_TOPIC: '',
    PICO_CONNECTORS_SINK_TO_DB_2_NAME: 'of another sink',
    PICO_CONNECTORS_SINK_TO_DB_PLUGIN_CONFIG_TARGET_TABLE: '2024',
    PICOMQ_CONNECTORS_SINK_TO_DB_PLUGIN_CONFIG_TARGET_TABLE: 'loses',
    PICOMQ_CONNECTORS_SINK_TO_DB_PLUGIN_CONFIG_BATCH_SIZE: '7',
    PICO_CONNECTORS_SINK_TO_DB_PLUGIN_CONFIG_RETRY_DELAY: '2s',
    PICO_CONNECTORS_SINK_TO_DB_PLUGIN_CONFIG_VERBOSE_LOGGING: 'true',
  })
  expect(definition).toMatchObject({ topics: [{ topics: ['/a/b'] }], dead_letter_topic: null })
  expect({ ...settings, verbose }).toMatchObject({
    target_table: '2024',
    batch_size: 7,
    retry_delay: 2000,
    verbose: true,
  })
})

test.each([
  [
    sink.replace('PASSWORD', 'UNSET'),
    /a\.toml: plugin_config\.connection_string: the variable UNSET is not set/,
  ],
  [sink.replace('@db/shop"', 'secret'), /a\.toml: line 7, column \d+: (?!.*secret)/s],
  [sink.replace('postgres_sink', 'oracle_sink'), /path: cannot load .* Built in: /],
  [sink.replace('postgres_sink', 'random_source'), /is not a sink/],
  [sink.replace('"orders"', '"dlq.to-db"'), /cannot read its own dead letters/],
  [Buffer.from(sink, 'latin1'), /not UTF-8/],
])('refuses a faulty definition, case %#', async (content, message) => {
  await expect(planOf(content)).rejects.toThrow(message)
})

test('the value of a misspelt key is not taken for a secret, which would garble the error', async () => {
  const secrets = new Secrets({})
  await expect(loadSettings({ PICO_CONNECTORS_STATE__PATHS: 'state' }, secrets)).rejects.toThrow(
    'state.paths',
  )
  expect(secrets.redact('state.paths')).toBe('state.paths')
})

test('the highest version is active, and two of one number are refused', async () => {
  const entries = (files) => new DefinitionFolder(folderWith(files)).entries()
  expect(await entries({ 'a.toml': `version = 2\n${sink}`, 'b.TOML': sink })).toMatchObject([
    { active: true },
    { active: false },
  ])
  await expect(entries({ 'a.toml': sink, 'b.toml': sink })).rejects.toThrow('are both version 0')
  await expect(entries({ '.active.toml': 'format = 2\n[active]' })).rejects.toThrow(
    'a newer pico-connectors',
  )
})

test('settings for Kafka stop the start, unless pico.url is given', async () => {
  const toml = 'kafka.bootstrap_servers = "localhost:9092"'
  await expect(settingsOf(toml)).rejects.toThrow(
    "kafka.bootstrap_servers is not used; set pico.url to a node's HTTP address",
  )
  expect(await settingsOf(toml, { PICO_CONNECTORS_PICO__URL: 'http://node:4437' })).toMatchObject({
    settings: { pico: { url: 'http://node:4437' }, http: { address: '127.0.0.1:8081' } },
    warnings: [expect.stringContaining('kafka is ignored')],
  })
  await expect(settingsOf('', { PICO_CONNECTORS_HTTP__PORT: '1' })).rejects.toThrow(
    'http.port: unknown key',
  )
})

test('beyond loopback, without a key, only GET is served', async () => {
  const { settings } = await settingsOf('')
  const serve = (method) => guard(settings.http, false)({ req: { method } }, () => 'served')
  expect(serve('GET')).toBe('served')
  expect(() => serve('POST')).toThrow('only GET')
})
