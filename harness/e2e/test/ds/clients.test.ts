import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { DurableStream, IdempotentProducer, stream } from '@durable-streams/client'
import { YjsProvider } from '@durable-streams/y-durable-streams'
import { YjsServer } from '@durable-streams/y-durable-streams/server'
import { startNode, type TestNode } from '@picomq/harness-e2e'
import { eventually, launchChromium, missing, startProgram } from '@picomq/harness-services'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { Doc } from 'yjs'

const example = (file) => new URL(`../../../../examples/resumable-text/${file}`, import.meta.url)

let node: TestNode
beforeAll(async () => {
  node = await startNode({ args: ['--protocol', 'ds'] })
})
afterAll(() => node?.stop())

test.each(['long-poll', 'sse'])(
  "the protocol's client writes, tails by %s and resumes",
  async (live) => {
    const url = `${node.url}/_ds/chats/${live}`
    const handle = await DurableStream.create({ url, contentType: 'application/json' })
    await handle.append(JSON.stringify({ n: 0 }))

    const seen = []
    async function tailUntil(count, from) {
      let offset = from
      const response = await stream({ url, offset, live })
      const stop = response.subscribeJson((batch) => {
        seen.push(...batch.items.map(({ n }) => n))
        offset = batch.offset
      })
      await eventually(() => seen.length >= count)
      stop()
      return offset
    }
    const producer = new IdempotentProducer(handle, 'writer', { maxBatchBytes: 64 })
    async function produce(from, to) {
      for (let n = from; n < to; n++) producer.append(JSON.stringify({ n }))
      await producer.flush()
    }

    const firstTail = tailUntil(50, '-1')
    await eventually(() => seen.length === 1)
    await produce(1, 50)
    const saved = await firstTail
    await produce(50, 75)
    const secondTail = tailUntil(100, saved)
    await eventually(() => seen.length === 75)
    await produce(75, 100)
    await secondTail
    expect(seen).toEqual(Array.from({ length: 100 }, (_, n) => n))
  },
)

test('a late joiner gets all of a Yjs document that is compacted often', async () => {
  const server = new YjsServer({ dsServerUrl: node.url, compactionThreshold: 150 })
  const baseUrl = `${await server.start()}/v1/yjs/notes`
  const providers = []
  onTestFinished(async () => {
    for (const provider of providers) provider.destroy()
    await server.stop()
  })
  async function join() {
    const doc = new Doc()
    const provider = new YjsProvider({ doc, baseUrl, docId: 'note', connect: false })
    providers.push(provider)
    await provider.connect()
    return { provider, text: doc.getText() }
  }

  const writer = await join()
  for (let line = 0; line < 30; line++) {
    writer.text.insert(writer.text.length, `this is line number ${line}\n`)
    await writer.provider.flush()
  }
  const snapshots = `${node.url}/v1/stream/yjs/notes/docs/note/.index`
  await eventually(async () => (await (await fetch(snapshots)).json()).length > 0)
  const late = await join()
  await eventually(() => expect(late.text.toString()).toBe(writer.text.toString()))
})

test.skipIf(missing('chromium'))('the example loses nothing to a reload or a crash', async () => {
  const app = await startProgram({
    command: process.execPath,
    args: [fileURLToPath(example('server.js')), `--endpoint=${node.url}`, '--port=0', '--delay=40'],
    ready: /^Open /,
  })
  onTestFinished(() => app.stop())
  const browser = await launchChromium()
  onTestFinished(() => browser.close())
  const page = await browser.newPage()
  const story = readFileSync(example('story.txt'), 'utf8')
  const shown = () => page.textContent('#text')

  // The writer is held still, so that the reload and the crash fall midway on any machine.
  await page.goto(/http\S+/.exec(app.stdout())[0])
  await eventually(async () => (await shown()) !== '')
  await page.reload()
  await eventually(async () => (await shown()) !== '')
  app.signal('SIGSTOP')
  await node.kill()
  const beforeCrash = await shown()
  await node.restart()
  app.signal('SIGCONT')

  await eventually(async () => (await page.textContent('#status')) === 'finished')
  expect(story.startsWith(beforeCrash)).toBe(true)
  expect(await shown()).toBe(story)
})
