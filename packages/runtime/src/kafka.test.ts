import { expect, onTestFinished, test } from 'vitest'
import { checkSettings, lacksTls } from './check-settings.js'
import { openKafka } from './kafka.js'
import { readSettings } from './settings/index.js'

async function open(given, fallback = { host: '127.0.0.1', port: 0 }) {
  const warnings = []
  const logger = { warn: (message) => warnings.push(message) }
  const kafka = await openKafka(readSettings(given), { logger, fallback })
  onTestFinished(() => kafka?.close())
  return { kafka, warnings }
}

test('a taken port is a warning, unless it was asked for', async () => {
  const { kafka: holder } = await open({})
  expect(await open({}, { host: holder.host, port: holder.port })).toEqual({
    kafka: undefined,
    warnings: [expect.stringMatching(/without Kafka.*in use/)],
  })
  await expect(open({ 'kafka-listen': holder.address })).rejects.toThrow(/--kafka-listen.*in use/)
  expect(await open({ 'kafka-listen': holder.address, 'no-kafka': true })).toEqual({ warnings: [] })
})

test.each([
  ['PLAINTEXT://node-1:19092\r\n', 'node-1:19092'],
  ['[fd00::1]:9092', '[fd00::1]:9092'],
])('%j is advertised as %s', async (given, advertised) => {
  expect((await open({ 'kafka-advertise': given })).kafka.advertised).toBe(advertised)
})

test.each(['node-1', '0.0.0.0:9092', 'node-1:0'])('%s cannot be advertised', (given) => {
  expect(() => readSettings({ 'kafka-advertise': given })).toThrow(/--kafka-advertise/)
})

test('listening beyond loopback has to be accepted', () => {
  const given = { 'kafka-listen': '0.0.0.0:9092' }
  expect(() => checkSettings(readSettings(given))).toThrow(
    /--kafka-listen.*--insecure-allow-remote/,
  )
  expect(() => checkSettings(readSettings({ ...given, 'no-kafka': true }))).not.toThrow()
})

test.each([
  [{}, false],
  [{ listen: '0.0.0.0:4437' }, true],
  [{ 'kafka-listen': '0.0.0.0:9092' }, true],
  [{ 'admin-listen': '0.0.0.0:9090', 'no-admin': true }, false],
  [{ listen: '0.0.0.0:4437', 'tls-certificate': 'cert.pem', 'tls-key': 'key.pem' }, false],
])('with auth, %j may start, and lacks TLS: %s', (given, lacks) => {
  const settings = readSettings({ ...given, auth: 'required' })
  checkSettings(settings)
  expect(lacksTls(settings)).toBe(lacks)
})
