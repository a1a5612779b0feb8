import { jsonNumber, parseJson } from '@picomq/connector-sdk'
import { startStandIn } from '@picomq/harness-services'

function csvRows(text, { columns, column_separator, line_delimiter, enclose, escape: escaping }) {
  if ([column_separator, line_delimiter, enclose, escaping].join(' ') !== '\\x01 \\x02 " \\')
    return undefined
  const names = columns.split(/, */).slice(0, 3)
  const cells = [...text.matchAll(/"((?:\\.|[^"\\])*)"|\\N|[\d.-]+/gs)]
  const shape = cells.reduce((rest, [cell]) => rest.replace(cell, 'c'), text)
  if (shape.split('\x02').some((row) => row !== 'c\x01c\x01c')) return undefined
  const values = cells.map(
    ([cell, quoted]) =>
      quoted?.replace(/\\(.)/gs, '$1') ?? (cell === '\\N' ? null : jsonNumber(cell)),
  )
  return shape
    .split('\x02')
    .map((_, row) => Object.fromEntries(names.map((name, i) => [name, values[3 * row + i]])))
}

const properties = [
  { name: 'n', type: 'INT' },
  { name: 'text', type: 'STRING' },
  { name: 'big', type: 'BIGINT' },
  { name: 'price', type: 'DECIMAL32', precision: '9', scale: '2' },
  { name: 'day', type: 'DATEV2' },
  { name: 'at', type: 'DATETIMEV2', type_sql: 'datetime(3)' },
]

/** A frontend that redirects to a backend. The column `n` is required, and has partitions up to 9999. */
export async function startDoris() {
  const tables = new Map()
  const labels = new Set()
  const faults = {
    loseAnswers: 0,
    running: 0,
    loop: false,
    loads: 0,
    password: '',
    host: '127.0.0.1',
  }
  const signedIn = (headers) => headers.authorization === `Basic ${btoa(`root:${faults.password}`)}`
  const fail = (Message, ErrorURL) => [200, { Status: 'Fail', Message, ErrorURL }]

  const backend = await startStandIn(({ url, headers, body }) => {
    if (url.pathname === '/api/_load_error_log')
      return [200, `Reason: ${url.searchParams.get('file')}. src line [];`]
    faults.loads++
    if (faults.loop) return [307, '', { location: url.pathname }]
    if (!signedIn(headers)) return fail('[NOT_AUTHORIZED]no valid Basic authorization')
    if (!/^[-\w:]{1,128}$/.test(headers.label)) return fail('[ANALYSIS_ERROR]Label format error')
    if (labels.has(headers.label)) {
      return [
        200,
        {
          Status: 'Label Already Exists',
          ExistingJobStatus: faults.running-- > 0 ? 'RUNNING' : 'FINISHED',
        },
      ]
    }
    const json = headers.format === 'json' && headers.strip_outer_array === 'true'
    const rows = json ? parseJson(String(body)) : csvRows(String(body), headers)
    if (!rows) return fail('[DATA_QUALITY_ERROR]the body cannot be parsed')
    const good = rows.filter(({ n }) => Number.isInteger(n) && n < 10_000)
    const NumberFilteredRows = rows.length - good.length
    if (NumberFilteredRows / rows.length > Number(headers.max_filter_ratio ?? 0)) {
      const reason = rows.some(({ n }) => n >= 10_000)
        ? 'no partition for this tuple'
        : 'null is not allowed'
      return fail(
        '[DATA_QUALITY_ERROR]too many filtered rows',
        `${backend.url}/api/_load_error_log?file=${reason}`,
      )
    }
    labels.add(headers.label)
    tables.get(url.pathname.split('/')[3]).push(...good)
    return faults.loseAnswers-- > 0 ? 'hang up' : [200, { Status: 'Success', NumberFilteredRows }]
  })

  const frontend = await startStandIn(({ method, url, headers }) => {
    if (url.pathname === '/api/health') return [200, { code: 0 }]
    if (!signedIn(headers)) return [200, { code: 401, msg: 'Unauthorized', data: 'Access denied' }]
    if (!tables.has(url.pathname.split('/')[3]))
      return [200, { code: 1, msg: 'Error', data: 'Unknown table' }]
    if (method === 'GET') return [200, { code: 0, msg: 'success', data: { properties } }]
    if (headers.expect !== '100-continue')
      return [200, { status: 'FAILED', msg: 'There is no 100-continue header' }]
    return [307, '', { location: `http://root:@${faults.host}:${backend.port}${url.pathname}` }]
  })

  return {
    ...frontend,
    faults,
    create: async (table) => void tables.set(table, []),
    read: async (table) => tables.get(table),
    stop: () => frontend.stop().then(backend.stop),
  }
}

/** A real frontend with the database `test`, where `root` has no password. */
export function realDoris(server) {
  async function sql(stmt) {
    const headers = { authorization: `Basic ${btoa('root:')}`, 'content-type': 'application/json' }
    const answer = await fetch(`${server.url}/api/query/default_cluster/test`, {
      method: 'POST',
      headers,
      body: JSON.stringify({ stmt }),
    })
    return parseJson(await answer.text()).data.data
  }
  return {
    ...server,
    create: (table) =>
      sql(
        `CREATE TABLE ${table} (n INT NOT NULL, text STRING, big BIGINT) DISTRIBUTED BY HASH(n) PROPERTIES ("replication_num" = "1")`,
      ),
    read: async (table) =>
      (await sql(`SELECT * FROM ${table} ORDER BY n`)).map(([n, text, big]) => ({ n, text, big })),
  }
}
