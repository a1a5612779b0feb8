// Rows for a table with a column of each type, as sent and as Python prints them when read back.

import { type Json, parseJson } from '@picomq/connector-sdk'
import type { ValueKind } from './value-contract.js'

export const typedPayloads = parseJson(`[
  {"n": 0, "text": "a/b=é%20", "big": 9007199254740993, "ok": true, "ratio": 0.25, "price": -0.05,
   "wide": 12345678901234567890123456.7890123456, "at": "2024-05-06T09:08:09.123456+02:00",
   "day": "2024-02-29", "bytes": "AP8=", "tags": ["x", null], "counts": {"a": 1, "b": null},
   "owner": {"name": "o", "items": [{"id": -9223372036854775808}, null, {}]}, "extra": null},
  {"n": 1},
  {"n": 2, "text": "z", "big": -1, "ok": false, "price": "12.5", "wide": -1, "at": "1969-12-31T23:59:59.999999Z", "day": -1,
   "bytes": "", "tags": [], "counts": {}, "owner": {"items": []}},
  {"n": 3, "at": "2024-05-06 07:08:09", "owner": {}}
]`) as Json[]

const columns = 'text big ok ratio price wide at day bytes tags counts owner'.split(' ')
const nulls = Object.fromEntries(columns.map((name) => [name, null]))

export const typedRowsRead: readonly object[] = [
  {
    n: '0',
    text: 'a/b=é%20',
    big: '9007199254740993',
    ok: 'True',
    ratio: '0.25',
    price: '-0.05',
    wide: '12345678901234567890123456.7890123456',
    at: '2024-05-06 07:08:09.123456+00:00',
    day: '2024-02-29',
    bytes: "b'\\x00\\xff'",
    tags: ['x', null],
    counts: [
      ['a', '1'],
      ['b', null],
    ],
    owner: { name: 'o', items: [{ id: '-9223372036854775808' }, null, { id: null }] },
  },
  { ...nulls, n: '1' },
  {
    n: '2',
    text: 'z',
    big: '-1',
    ok: 'False',
    ratio: null,
    price: '12.50',
    wide: '-1.0000000000',
    at: '1969-12-31 23:59:59.999999+00:00',
    day: '1969-12-31',
    bytes: "b''",
    tags: [],
    counts: [],
    owner: { name: null, items: [] },
  },
  { ...nulls, n: '3', at: '2024-05-06 07:08:09+00:00', owner: { name: null, items: null } },
]

/** Python that defines the table's Arrow `schema`, and `printed`, which gives its rows in order. */
export const typedTablePython = `
import pyarrow as pa
schema = pa.schema([
    pa.field("n", pa.int32(), nullable=False), ("text", pa.string()), ("big", pa.int64()),
    ("ok", pa.bool_()), ("ratio", pa.float64()), ("price", pa.decimal128(9, 2)),
    ("wide", pa.decimal128(38, 10)), ("at", pa.timestamp("us", "UTC")), ("day", pa.date32()),
    ("bytes", pa.binary()), ("tags", pa.list_(pa.string())),
    ("counts", pa.map_(pa.string(), pa.int64())),
    ("owner", pa.struct([("name", pa.string()), ("items", pa.list_(pa.struct([("id", pa.int64())])))])),
])
def shown(value):
    if isinstance(value, dict): return {key: shown(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)): return [shown(item) for item in value]
    return None if value is None else str(value)
def printed(table):
    return shown(sorted(table.to_pylist(), key=lambda row: row["n"]))
`

/** The columns of that table that hold one value. */
export const typedColumns: Record<string, ValueKind> = {
  text: 'text',
  big: 'integer',
  ok: 'boolean',
  ratio: 'double',
  price: 'decimal',
  at: 'time',
  day: 'date',
}
