import { eventually, missingPython, startPython, tempFolder } from '@picomq/harness-services'
import { expect, onTestFinished, test } from 'vitest'
import { sharedNode, until } from './helpers.js'

const { fill, read, start } = sharedNode()

const reader = `
import pyarrow as pa
from deltalake import DeltaTable
def create(path): DeltaTable.create(path, pa.schema([("id", pa.int64()), ("shop", pa.string())]), partition_by=["shop"])
def ids(path): return [str(id) for id in sorted(DeltaTable(path).to_pyarrow_table()["id"].to_pylist())]
`

test.skipIf(missingPython('deltalake'))(
  'a Delta table gets each record once, though the runtime is killed',
  async () => {
    const python = startPython('deltalake', reader)
    onTestFinished(python.stop)
    const table = tempFolder('delta')
    await python.call('create', table)
    const ids = Array.from({ length: 300 }, (_, n) => String(2n ** 53n + BigInt(n)))
    await fill('/sales', [
      ...ids.map((id, n) => `{"id":${id},"shop":"s${n % 2}"}`),
      '{"id":"none"}',
    ])

    const connectors = await start({
      'connectors/lake.toml': `
      type = "sink"
      key = "lake"
      path = "@picomq/connector-delta-sink"
      [[topics]]
      topics = ["sales"]
      batch_length = 10
      poll_interval = "100ms"
      [plugin_config]
      table_uri = "file://${table}"`,
    })
    await eventually(async () => expect(await python.call('ids', table)).not.toEqual([]))
    await connectors.program.kill()
    await connectors.restart()

    await until(() => python.call('ids', table), ids)
    await until(async () => (await read('/dlq/lake')).at(0)?.body, '{"id":"none"}')
  },
)
