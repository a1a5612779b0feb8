import { parseJson, stringifyJson } from '@picomq/connector-sdk'
import { missing, startOpensearch } from '@picomq/harness-services'
import { afterAll, beforeAll, describe } from 'vitest'
import { describeSink } from './sink-suite.js'

describe.skipIf(missing('opensearch'))('on OpenSearch', () => {
  const server = {
    async call(method, path, body) {
      const response = await fetch(server.url + path, {
        method,
        headers: { 'content-type': 'application/json' },
        body: typeof body === 'object' ? stringifyJson(body) : body,
      })
      if (!response.ok) throw new Error(await response.text())
      return parseJson(await response.text())
    },
  }
  beforeAll(async () => void Object.assign(server, await startOpensearch()), 310_000)
  afterAll(() => server.stop())

  describe('the Elasticsearch sink', () => describeSink(server))
})
