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

test('a variable that sets nothing is refused', async () => {
  const check = async (variables) => {
    const folder = folderWith({ 'a.toml': sink.replace('PASSWORD', 'PICO_CONNECTORS_PG') })
    const planner = new Planner(variables, new Secrets(variables), folder)
    planner.checkVariables(await new DefinitionFolder(folder).entries())
  }
  const fine = [
    'PG',
    'CONFIG_PATH',
    'HTTP__API_KEY',
    'SINK_TO_DB_ENABLED',
    'SINK_TO_DB_PLUGIN_CONFIG_X',
  ]
  const fromKubernetes = ['SERVICE_HOST', 'SERVICE_PORT_HTTP', 'PORT', 'API_PORT_8081_TCP_ADDR']
  await check(
    Object.fromEntries(
      [...fine, ...fromKubernetes].map((name) => [`PICO_CONNECTORS_${name}`, 'x']),
    ),
  )
  for (const [name, message] of [
    ['HTTP_API_KEY', 'did you mean PICO_CONNECTORS_HTTP__API_KEY?'],
    ['API_KEY', 'did you mean PICO_CONNECTORS_HTTP__API_KEY?'],
    ['NONSENSE', 'unknown variable'],
    ['SINK_TO_DB_ENABLE', 'names no connector and field'],
    ['SOURCE_TO_DB_ENABLED', 'names no connector and field'],
  ]) {
    await expect(check({ [`PICO_CONNECTORS_${name}`]: 'x' })).rejects.toThrow(message)
  }
})

test('a URL takes variables, and its query is never shown', async () => {
  const { settings, shown, secrets } = await planOf(`type = "source"
    key = "es"
    path = "@picomq/connector-elasticsearch-source"
    topics = [{ topic = "a" }]
    plugin_config = { index = "i", url = "http://${variable('PASSWORD')}/es?token=s3cr%2Ft&v=2" }`)
  expect(settings.url).toBe('http://hunter22/es?token=s3cr%2Ft&v=2')
  expect(shown.plugin_config.url).toBe(`http://${variable('PASSWORD')}/es?***`)
  expect(secrets.redact('bad token s3cr/t')).toBe('bad token ***')
})

test('beyond loopback the API needs a key, or serves GET alone if that is accepted', async () => {
  const open = 'http.address = "0.0.0.0:8081"\n'
  await expect(settingsOf(open)).rejects.toThrow('set http.api_key')
  await settingsOf(`${open}http.api_key = "secret"`)
  const { settings } = await settingsOf(`${open}http.insecure_allow_remote = true`)
  const serve = (method) => guard(settings.http, false)({ req: { method } }, () => 'served')
  expect(serve('GET')).toBe('served')
  expect(() => serve('POST')).toThrow('only GET')
})
