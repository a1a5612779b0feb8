import { readdirSync } from 'node:fs'
import { freePort, tempFolder } from '@picomq/harness-services'
import { expect, test } from 'vitest'
import { runConnectors } from '../../src/index.js'
import { httpSink, receiver, sharedNode } from './helpers.js'

const shared = sharedNode()

test('check tries each connection and moves nothing', async () => {
  const target = await receiver()
  await shared.fill('/up', [1])
  const [url, folder] = [shared.node.url, tempFolder()]
  const good = await runConnectors(['check'], { url, folder, files: httpSink('up', target) })
  expect(good).toMatchObject({
    code: 0,
    stdout: `ok      PicoMQ at ${url}\nok      sink up (connectors/up.toml)\n`,
  })
  expect(target.requests).toMatchObject([{ method: 'HEAD' }])
  expect(readdirSync(folder)).toEqual(['connectors'])

  const down = { url: `http://ann:hunter22@127.0.0.1:${await freePort()}` }
  const bad = await runConnectors(['check'], { url, folder, files: httpSink('down', down) })
  expect(bad).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/failed {2}sink down .*ECONNREFUSED.*\nok {6}sink up/),
  })
  expect(bad.stdout).not.toContain('hunter22')
})

test('a bad file stops the start, and every fault is named', async () => {
  const target = await receiver()
  const files = {
    ...httpSink('a', target, { block: 'topics = ["a b"]\nbatch_lenght = 5' }),
    ...httpSink('b', target, { rest: 'timeout = 30' }),
  }
  const { code, stderr } = await runConnectors([], { url: shared.node.url, files })
  expect(code).toBe(2)
  expect(stderr.trim().split('\n')).toEqual([
    expect.stringContaining('connectors/a.toml: topics[0].topics[0]: "a b" is no topic name'),
    'connectors/a.toml: topics[0].batch_lenght: unknown key',
    expect.stringContaining('connectors/b.toml: plugin_config.timeout: must be a duration'),
  ])
})
