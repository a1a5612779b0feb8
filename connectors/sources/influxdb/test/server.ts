import { stringifyJson } from '@picomq/connector-sdk'
import { influxAccess, influxGate, startStandIn } from '@picomq/harness-services'

const flux =
  /^from\(bucket: "test"\) \|> range\(start: (\S+Z)\) \|> filter\(fn: \(r\) => r._measurement == "(\w+)"\) \|> limit\(n: (\d+)\)$/
const sql =
  /^SELECT \* FROM (\w+) WHERE \(?time (>=?) '(\S+Z)'(?: AND time < '(\S+Z)'\))? ORDER BY time LIMIT (\d+) OFFSET (\d+)$/

const line = /(\w+),s=(\w+) v="([^\n]*)" (\d+)0{8}1/g

const timeOf = (second) => new Date(second * 1000).toISOString().replace('.000Z', '.000000001Z')

/** The query APIs of versions 2 and 3, for the two queries of the tests. It stores `m,s=tag v="text" time`. */
export function startInfluxQueryApi() {
  const points = []
  const select = (name, keep) =>
    points
      .filter((p) => p.name === name && keep(p.time))
      .sort((a, b) => a.time.localeCompare(b.time))

  function queryFlux({ query, dialect }) {
    const [, cursor, name, limit] = flux.exec(query) ?? []
    if (!name) return [400, { code: 'invalid', message: 'compilation failed' }]
    const found = select(name, (time) => time >= cursor)
    const tables = [...new Set(found.map(({ s }) => s))].sort().map((tag, table) => [
      ...(dialect?.annotations?.includes('datatype')
        ? ['#datatype,string,long,dateTime:RFC3339,dateTime:RFC3339,string,string,string,string']
        : []),
      ',result,table,_start,_time,_value,_field,_measurement,s',
      ...found
        .filter(({ s }) => s === tag)
        .slice(0, Number(limit))
        .map(
          ({ time, v }) =>
            `,_result,${table},${cursor},${time},"${v.replaceAll('"', '""')}",v,${name},${tag}`,
        ),
      '',
    ])
    return [200, `${tables.flat().join('\r\n')}\r\n`]
  }

  function querySql({ db, q, format }) {
    const [, name, operator, cursor, until = '3', limit, offset] = sql.exec(q) ?? []
    if (db !== influxAccess.db) return [404, { error: 'database not found' }]
    if (!name || format !== 'jsonl') return [400, { error: 'SQL error' }]
    const found = select(
      name,
      (time) => time < until && (time > cursor || (operator === '>=' && time === cursor)),
    )
    // Core keeps a file for each ten minutes that have points.
    if (new Set(found.map(({ time }) => time.slice(0, 15))).size > 432) {
      return [
        500,
        'error while planning query: External error: Query would scan 432 Parquet files, exceeding the file limit.',
      ]
    }
    const page = found.slice(Number(offset)).slice(0, Number(limit))
    return [
      200,
      page
        .map(({ s, time, v }) => `${stringifyJson({ s, time: time.slice(0, -1), v })}\n`)
        .join(''),
    ]
  }

  function answer({ url, body }) {
    if (url.pathname === '/api/v3/query_sql') return querySql(JSON.parse(body))
    if (url.searchParams.get('org') !== influxAccess.org) return [404, { code: 'not found' }]
    if (url.pathname === '/api/v2/query') return queryFlux(JSON.parse(body))
    for (const [, name, s, v, second] of String(body).matchAll(line)) {
      points.push({ name, s, v: v.replace(/\\(["\\])/g, '$1'), time: timeOf(Number(second)) })
    }
    return [204]
  }
  return startStandIn((request) => influxGate(request) ?? answer(request))
}
