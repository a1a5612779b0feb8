// Reads the lines of Postgres's test_decoding plugin:
//   table <name>: INSERT: <tuple>
//   table <name>: UPDATE: [old-key: <tuple> new-tuple:] <tuple>
//   table <name>: DELETE: <tuple> | (no-tuple-data)
//   table <name>{, <name>}: TRUNCATE: <options>
//   COMMIT <xid> (at <time>)
//   tuple = { " " <column>[<type>]:<null | unchanged-toast-datum | number | boolean | 'text'> }
import { readerOf } from '@picomq/connector-postgres'
import { FatalError } from '@picomq/connector-sdk'
import type { Cell, Change, LogRow, Transaction } from './change.js'

const heading = /^table ((?:"[^"]*"|[^":])+): (INSERT|UPDATE|DELETE|TRUNCATE):/
const tableName = /(?:"[^"]*"|[^", ])+/g
const columnStart = / ((?:"[^"]*")+|[^[ ]+)\[((?:"[^"]*"|[^"])+?)\]:/y
const oldMark = ' old-key:'
const newMark = ' new-tuple:'

export function unquoteName(name: string): string {
  return name.replace(/"((?:[^"]|"")*)"/g, (_, inner) => inner.replaceAll('""', '"'))
}

function endOfValue(text: string, start: number): number {
  if (text[start] !== "'") {
    const space = text.indexOf(' ', start)
    return space < 0 ? text.length : space
  }
  let quote = text.indexOf("'", start + 1)
  while (quote >= 0 && text[quote + 1] === "'") quote = text.indexOf("'", quote + 2)
  if (quote < 0) throw new FatalError('the replication slot gave a value with no closing quote')
  return quote + 1
}

function textOf(token: string): Cell['text'] {
  if (token.startsWith("'")) return token.slice(1, -1).replaceAll("''", "'")
  if (token.startsWith("B'")) return token.slice(2, -1)
  if (token === 'unchanged-toast-datum') return undefined
  return token === 'null' ? null : token
}

function cellsOf(tuples: string): ReturnType<Change['cells']> {
  let row: Cell[] = []
  let old: Cell[] | undefined
  let position = tuples.startsWith(oldMark) ? oldMark.length : 0
  while (position < tuples.length && !tuples.startsWith(' (no-tuple-data)', position)) {
    if (tuples.startsWith(newMark, position)) {
      old = row
      row = []
      position += newMark.length
      continue
    }
    columnStart.lastIndex = position
    const [, name, type = ''] = columnStart.exec(tuples) ?? []
    if (!name) throw new FatalError('the replication slot gave a change in an unknown form')
    position = endOfValue(tuples, columnStart.lastIndex)
    const text = textOf(tuples.slice(columnStart.lastIndex, position))
    row.push({
      column: name.startsWith('"') ? unquoteName(name) : name,
      read: readerOf(type),
      text,
    })
  }
  return { row, old }
}

export function testDecodingTransactions(rows: readonly LogRow<string>[]): Transaction[] {
  const transactions: Transaction[] = []
  let changes: Change[] = []
  for (const [lsn, xid, line] of rows) {
    const [whole = '', names = '', operation] = heading.exec(line) ?? []
    for (const table of names.match(tableName) ?? []) {
      const cells = () => cellsOf(operation === 'TRUNCATE' ? '' : line.slice(whole.length))
      changes.push({ table, operation: operation as Change['operation'], cells })
    }
    // Such a message stands between transactions. A batch of nothing else must move the slot too.
    if (!line.startsWith('COMMIT') && !line.startsWith('message: transactional: 0')) continue
    const timestamp = readerOf('timestamp with time zone')(/\(at (.*)\)/.exec(line)?.[1] ?? '')
    transactions.push({ lsn, xid, timestamp: timestamp as string, changes })
    changes = []
  }
  return transactions
}
