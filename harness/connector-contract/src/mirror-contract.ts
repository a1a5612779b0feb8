import { FatalError, type JsonObject, type Sink, shapeHeader } from '@picomq/connector-sdk'
import { expect } from 'vitest'
import { batchOf } from './driving.js'

const headers = [
  shapeHeader({
    key: ['id'],
    columns: [
      ['id', 'text'],
      ['doc', 'jsonb'],
      ['large', 'text'],
    ],
  }),
  { name: 'pico_partitions', value: Buffer.from('2') },
]

/** Takes a sink of documents, in mirror mode, through each kind of change. `read` gives its documents. */
export async function expectMirror(sink: Sink, read: () => Promise<JsonObject[]>): Promise<void> {
  let from = 0
  /** Each batch is replayed, which must change nothing. */
  async function apply(partition: number, changes: JsonObject[], given = headers): Promise<void> {
    const payloads = changes.map((change) => ({ table_name: 'orders', ...change }))
    const batch = batchOf(payloads, { partition, from, record: { headers: given } })
    from += changes.length
    for (const _ of ['first', 'replay']) expect(await sink.write(batch)).toEqual([])
  }
  const insert = (data: JsonObject): JsonObject => ({ operation_type: 'INSERT', data })
  const rows = async (): Promise<object> =>
    Object.fromEntries((await read()).map(({ id, doc, large }) => [id, { doc, large }]))

  await apply(
    0,
    ['a', 'é/b', 'c', 'd'].map((id) => insert({ id, doc: { x: 1 }, large: id })),
  )
  await apply(1, [insert({ id: 'e' })])
  await apply(0, [
    { operation_type: 'UPDATE', data: { id: 'a', doc: { y: 2 } }, unchanged_columns: ['large'] },
    { operation_type: 'DELETE', data: { id: 'é/b' } },
    { operation_type: 'UPDATE', data: { id: 'f', large: 'c' }, old_data: { id: 'c' } },
    { operation_type: 'DELETE', data: { id: 'd' } },
    insert({ id: 'd', large: 'again' }),
  ])
  expect(await rows()).toEqual({
    a: { doc: { y: 2 }, large: 'a' },
    d: { large: 'again' },
    e: {},
    f: { large: 'c' },
  })

  await apply(0, [{ operation_type: 'TRUNCATE' }, insert({ id: 'g' })])
  expect(await rows()).toEqual({ e: {}, g: {} })
  await apply(0, [{ operation_type: 'TRUNCATE' }], headers.slice(0, 1))
  expect(await rows()).toEqual({})

  await expect(apply(0, [{ ...insert({ id: 'a' }), table_name: 'other' }])).rejects.toThrow(
    'would mix',
  )
  await expect(sink.write(batchOf([{ id: 'a' }]))).rejects.toThrow(FatalError)
}
