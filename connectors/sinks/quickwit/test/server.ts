import { parseJson, stringifyJson } from '@picomq/connector-sdk'
import { startStandIn } from '@picomq/harness-services'

/** Quickwit's REST API for indexes, ingest and search. It checks the `i64` fields of a mapping. Only the ingest API `v2` reports failures: `v1` refuses to, and `0.8` ignores the request. */
export function startQuickwit(api = 'v2') {
  const indexes = new Map()

  function ingest({ config, hits }, options, body) {
    if (options.has('detailed_response') && api === 'v1')
      return [400, { message: 'detailed_response is not supported in ingest v1' }]
    if (body.length > 10 * 2 ** 20) return [413]
    const integers = config.doc_mapping.field_mappings.filter(({ type }) => type === 'i64')
    const lines = String(body).split('\n').filter(Boolean)
    const failures = lines.flatMap((document) => {
      const fields = parseJson(document)
      const bad = integers.find(({ name }) => !/^-?\d+$/.test(fields[name] ?? 0))
      if (!bad) hits.push(fields)
      return bad
        ? [{ document, reason: 'invalid_schema', message: `${bad.name} is not an i64` }]
        : []
    })
    const details = {
      num_rejected_docs: failures.length,
      parse_failures: options.has('detailed_response') ? failures : undefined,
    }
    return [200, { num_docs_for_processing: lines.length, ...(api === 'v2' && details) }]
  }

  return startStandIn(({ method, url, body }) => {
    if (url.pathname === '/health/readyz') return [200, true]
    const [first, second] = url.pathname.split('/').slice(3)
    if (first === 'indexes' && method === 'POST') {
      const config = JSON.parse(body)
      const valid =
        /^0\.\d$/.test(config.version) && typeof config.version === 'string' && config.doc_mapping
      if (!valid || indexes.has(config.index_id))
        return [400, { message: 'invalid config, or the index exists' }]
      indexes.set(config.index_id, { config, hits: [] })
      return [200, {}]
    }
    const index = indexes.get(first === 'indexes' ? second : first)
    if (!index) return [404, { message: 'index not found' }]
    return second === 'ingest'
      ? ingest(index, url.searchParams, body)
      : [200, stringifyJson({ hits: index.hits })]
  })
}
