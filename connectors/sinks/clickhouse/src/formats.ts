import { inColumn, recordValues } from '@picomq/connector-columns'
import {
  type Json,
  payloadText,
  RejectedError,
  type Schema,
  type SinkRecord,
  stringifyJson,
} from '@picomq/connector-sdk'
import { quoted } from './client.js'
import type { Settings } from './settings.js'
import { codecOf, no, yes } from './types.js'

export interface Column {
  readonly name: string
  readonly type: string
  readonly default_kind: string
}

export interface Format {
  /** What follows the table's name in the `INSERT`. */
  readonly clause: string
  encode(record: SinkRecord, schema: Schema): Buffer
}

/** Whether the text would end its row early, or run on into the next record's. */
const breaksRow = {
  csv: (line: string) =>
    /[\r\n]|(^|,)\s*"/.test(line.replace(/(^|,) *"[^"]*(?:""[^"]*)*"(?!")/g, '$1_')),
  tsv: (line: string) => /\n|\\$/.test(line.replace(/\\./gs, '')),
}

const cellsOf = {
  csv: (line: string) =>
    [...`${line},`.matchAll(/ *(?:"([^"]*(?:""[^"]*)*)" *|([^,]*)),/g)].map(
      ([, inner, bare]) => inner ?? bare?.trim(),
    ),
  tsv: (line: string) => line.replace(/\\\t/g, '_').split('\t'),
}

/** The server reads a cell of these types without a check of its range. */
const measured = /^(\w+\()*?(U?Int\d|Float|Decimal|Date)/

/** A row that the payload holds ready-made. It is sent as it is, once its numbers and times fit. */
function textFormat(kind: 'csv' | 'tsv', columns: readonly Column[]): Format {
  const listed = columns.filter(({ default_kind }) => default_kind !== 'EPHEMERAL')
  const checks = listed.map(({ type }) =>
    measured.test(type) && !/Array|Map|Tuple/.test(type)
      ? codecOf(type, { binary: false }).check
      : undefined,
  )
  // In CSV a tuple takes several cells, so the places of the later columns are not known.
  const tupleAt = kind === 'csv' ? listed.findIndex(({ type }) => type.startsWith('Tuple')) : -1
  if (tupleAt >= 0) checks.length = tupleAt
  return {
    clause: `FORMAT ${kind.toUpperCase()}`,
    encode({ payload }, schema) {
      const text = typeof payload === 'string' ? payload : payloadText(payload, schema)
      const line = text.replace(/^\uFEFF|\r?\n$/g, '')
      if (line === '' || breaksRow[kind](line)) {
        throw new RejectedError(`the payload is not exactly one row of ${kind}`)
      }
      for (const [at, cell = ''] of cellsOf[kind](line).entries()) {
        const { name = '', type = '', default_kind } = listed[at] ?? {}
        if (cell === '\\N' && !type.includes('Nullable('))
          throw new RejectedError(`${name}: a value is required`)
        if (cell === '' && default_kind && kind === 'csv') continue
        inColumn(name, () => checks[at]?.(cell === '\\N' || cell === '' ? null : cell))
      }
      return Buffer.from(`${line}\n`)
    },
  }
}

export function formatOf(settings: Settings, columns: readonly Column[]): Format {
  const { insert_format, string_format } = settings
  if (insert_format === 'string' && string_format !== 'json_each_row') {
    return textFormat(string_format, columns)
  }
  const rules = { ...settings, binary: insert_format === 'row_binary' }
  const cells = columns.map((column) => ({
    ...column,
    ...codecOf(column.type, rules),
    absent: column.type.startsWith('Array(') ? [] : column.type.startsWith('Map(') ? {} : null,
  }))
  const names = columns.map(({ name }) => quoted(name, '`'))
  return {
    clause: `(${names}) FORMAT ${rules.binary ? 'RowBinaryWithDefaults' : 'JSONEachRow'}`,
    encode(record, schema) {
      const given = recordValues(columns, { record, schema }, rules)
      const row = cells.map(({ name, default_kind, check, absent }, at): Json | undefined => {
        const value = given[at]
        if (value === undefined && default_kind) return undefined
        return inColumn(name, () => check(value === undefined ? absent : value))
      })
      if (!rules.binary) {
        const fields = Object.fromEntries(cells.map(({ name }, at) => [name, row[at]]))
        return Buffer.from(`${stringifyJson(fields)}\n`)
      }
      return Buffer.concat(
        cells.flatMap(({ bytes }, at) => (row[at] === undefined ? [yes] : [no, bytes(row[at])])),
      )
    },
  }
}
