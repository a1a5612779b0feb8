import { expect, onTestFinished, test } from 'vitest'
import { startNode } from '../src/index.js'
import { encodeRequest, RawClient } from '../test/kafka/setup.js'

test('a listing of 100,000 topics has the one that sorts last', async () => {
  const node = await startNode()
  onTestFinished(() => node.kill())
  const client = await RawClient.connect(node.kafkaAddress)
  for (let page = 0; page < 10; page++) {
    const topics = Array.from({ length: 10_000 }, (_, index) => ({
      name: `chat.${page}.${index}`,
      numPartitions: 1,
      replicationFactor: 1,
    }))
    await client.send('CreateTopics', { topics }, 4)
  }
  await client.create('orders.eu')
  const startedMs = performance.now()
  const frame = await client.exchange(encodeRequest('Metadata', { topics: null }))
  console.log(`${frame.length} bytes in ${Math.round(performance.now() - startedMs)} ms`)
  expect(frame.toString('latin1').match(/chat\.\d|orders\.eu/g)).toHaveLength(100_001)
})
