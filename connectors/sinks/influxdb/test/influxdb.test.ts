import { FatalError, parseJson } from '@picomq/connector-sdk'
import {
  batchOf,
  firstTimestamp,
  openConnector,
  relayTo,
  rows,
  sinkContract,
  topicId,
} from '@picomq/harness-connector-contract'
import {
  influxAccess,
  missing,
  realServer,
  type StandIn,
  startInfluxWriteApi,
  startStandIn,
} from '@picomq/harness-services'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import definition from '../src/index.js'

const real = realServer('PICO_TEST_INFLUXDB_URL')

describe.skipIf(!real && missing('influxd'))('the InfluxDB sink', () => {
  let server: StandIn
  let count = 0
  beforeAll(async () => {
    server = real ?? (await startInfluxWriteApi())
  })
  afterAll(() => server.stop())

  const fresh = () => `m${Date.now()}_${++count}`
  const settingsFor = (measurement, port = server.port) => ({
    ...influxAccess,
    bucket: influxAccess.db,
    url: `http://127.0.0.1:${port}`,
    measurement,
    batch_size: 10,
    retry_delay: '1ms',
  })
  const open = (measurement, more) =>
    openConnector(definition, { ...settingsFor(measurement), ...more })
  async function read(measurement) {
    const query = new URLSearchParams({
      db: influxAccess.db,
      epoch: 'ms',
      q: `SELECT * FROM ${JSON.stringify(measurement)}`,
    })
    const answer = await fetch(`${server.url}/query?${query}`, {
      headers: { authorization: `Token ${influxAccess.token}` },
    })
    const [{ columns, values }] = (await answer.json()).results[0].series ?? [{ values: [] }]
    return values.map((row) => Object.fromEntries(columns.map((name, index) => [name, row[index]])))
  }

  describe.for(real ? [process.env.PICO_TEST_INFLUXDB_VERSION ?? 'v2'] : ['v2', 'v3'])(
    'on %s',
    (version) => {
      sinkContract({
        definition,
        replay: 'once',
        refused: Buffer.from('not JSON'),
        async target() {
          const measurement = fresh()
          return {
            port: server.port,
            settings: (port) => ({ ...settingsFor(measurement, port), version }),
            read: async () =>
              (await read(measurement)).map((point) => parseJson(point.payload_json)),
          }
        },
      })
    },
  )

  test.for(['a,b=c d', '"q\'', 'end\\', 'a\nb c=1', '#a'])(
    '%j makes one exact point or a rejection',
    async (text) => {
      const measurement = fresh()
      const sink = await open(measurement, { payload_format: 'text', precision: 'ns' })
      const asPayload = await sink.write(batchOf([text], { schema: 'text' }))
      expect(asPayload).toHaveLength(text.includes('\n') ? 1 : 0)
      expect(await read(measurement)).toMatchObject(
        asPayload.length ? [] : [{ payload_text: text, time: firstTimestamp }],
      )

      const topic = text + measurement
      const asName = await (await open('{topic}')).write(batchOf([1], { topic }))
      expect(asName).toHaveLength(/[\\\n#]/.test(text) ? 1 : 0)
      if (asName.length === 0) expect(await read(topic)).toMatchObject([{ topic }])
    },
  )

  test('stores bytes, the key, and tags as fields', async () => {
    const measurement = fresh()
    const sink = await open(measurement, {
      payload_format: 'raw',
      include_topic_tag: false,
      include_partition_tag: false,
      precision: 's',
    })
    await sink.write(
      batchOf([Buffer.of(255)], {
        schema: 'raw',
        from: 7,
        record: {
          key: Buffer.of(0),
          headers: [null, Buffer.from('v')].map((value) => ({ name: 'h', value })),
        },
      }),
    )
    expect(await read(measurement)).toEqual([
      {
        time: firstTimestamp,
        offset: '7',
        topic_id: `${topicId}-0`,
        pico_headers: '{"h":[null,"v"]}',
        pico_offset: 7,
        pico_partition: 0,
        pico_topic: 'orders.eu',
        pico_key: 'AA==',
        payload_base64: '/w==',
      },
    ])
  })

  test('pauses after failures in a row; a wrong token or a missing key is fatal', async () => {
    const relay = await relayTo(server.port)
    const sink = await open('m', {
      url: `http://127.0.0.1:${relay.port}`,
      circuit_breaker_threshold: 1,
      circuit_breaker_cool_down: '1h',
    })
    relay.cut()
    await expect(sink.write(batchOf(rows(1)))).rejects.toThrow(/failed/)
    relay.restore()
    await expect(sink.write(batchOf(rows(1)))).rejects.toThrow(/left alone/)
    await expect(open('m', { token: 'wrong' })).rejects.toThrow(FatalError)
    await expect(open('m', { bucket: undefined })).rejects.toThrow(/bucket: is required/)
  })
})

test.for([
  [422, { error: 'Update to schema would exceed number of tables limit of 2000 tables' }, 'stops'],
  [422, { message: 'partial write: field type conflict: input field "pico_offset"' }, 'stops'],
  [
    400,
    { data: [{ original_line: 'm', error_message: 'invalid column type for column' }] },
    'stops',
  ],
  [422, { message: 'partial write: points beyond retention policy dropped=1' }, 'rejects'],
  [400, { data: [{ original_line: 'm v="would exceed"', error_message: 'bad line' }] }, 'rejects'],
])('the answer %i %j %s', async ([status, body, outcome]) => {
  const server = await startStandIn(({ method }) => (method === 'GET' ? [200] : [status, body]))
  onTestFinished(server.stop)
  const sink = await openConnector(definition, { ...influxAccess, version: 'v3', url: server.url })
  const written = sink.write(batchOf([1]))
  if (outcome === 'stops') await expect(written).rejects.toThrow(FatalError)
  else expect(await written).toHaveLength(1)
})
