import { createServer } from 'node:http'
import { fileURLToPath } from 'node:url'
import { gzipSync } from 'node:zlib'
import { eventually, launchChromium, listenOnLoopback, missing } from '@picomq/harness-services'
import { build } from 'esbuild'
import { expect, onTestFinished, test } from 'vitest'
import { startNode } from '../../src/index.js'
import { numbers } from './helpers.js'

/** esbuild fails on any import from Node when it bundles for a browser. */
async function bundle() {
  const resolveDir = fileURLToPath(new URL('.', import.meta.url))
  const { outputFiles } = await build({
    stdin: { contents: "export * from '@picomq/client'", resolveDir },
    bundle: true,
    minify: true,
    platform: 'browser',
    globalName: 'picomq',
    write: false,
  })
  return outputFiles[0].text
}

test('the client bundles for a browser, small and with no shim', async () => {
  expect(gzipSync(await bundle()).length).toBeLessThan(25 * 1024)
})

test.skipIf(missing('chromium'))('a page writes and follows through a restart', async () => {
  const site = createServer((_request, response) => response.end())
  const [node, browser, port] = await Promise.all([
    startNode(),
    launchChromium(),
    listenOnLoopback(site),
  ])
  onTestFinished(() => Promise.all([node.kill(), browser.close(), site.close()]))
  const page = await browser.newPage()
  await page.goto(`http://127.0.0.1:${port}/`)
  await page.addScriptTag({ content: await bundle() })

  await page.evaluate(async (url) => {
    const start = async (protocol) => {
      const stream = picomq.connect(protocol, url).stream(`/pages/${protocol} é`)
      const missed = await stream.head().catch((error) => error.kind)
      await stream.create({ contentType: 'application/json' })
      const seen = { missed, polled: [], pushed: [] }
      const decode = ({ body }) => new TextDecoder().decode(body)
      const poll = async () => {
        for await (const record of stream.records('beginning', { live: true }))
          seen.polled.push(decode(record))
      }
      const listen = async () => {
        for await (const { records = [] } of stream.subscribe())
          seen.pushed.push(...records.map(decode))
      }
      return {
        stream,
        seen,
        producer: stream.producer('page'),
        done: Promise.all([poll(), listen()]),
      }
    }
    globalThis.runs = await Promise.all(['pico', 'ds'].map(start))
  }, node.url)
  const send = (bodies) =>
    page.evaluate((all) => {
      for (const { producer } of runs) for (const body of all) producer.send(body)
    }, bodies)

  await send(numbers(10))
  await eventually(() => page.evaluate(() => runs.every(({ seen }) => seen.pushed.length === 10)))
  await node.kill()
  await send(numbers(10, 10))
  await node.restart()
  const seen = await page.evaluate(async () => {
    for (const { stream, producer, done } of runs) {
      await producer.close()
      await stream.close()
      await done
    }
    return runs.map((run) => run.seen)
  })
  const expected = { missed: 'not_found', polled: numbers(20), pushed: numbers(20) }
  expect(seen).toEqual([expected, expected])
})
