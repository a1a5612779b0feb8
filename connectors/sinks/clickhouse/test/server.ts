import { writeFileSync } from 'node:fs'
import { requireEngine, startStandIn, tempFolder } from '@picomq/harness-services'

/** The server answers 400 to what it cannot parse, and 500 to most else. */
const badRequestCodes = [6, 25, 26, 27, 38, 41, 53, 62, 72, 117]

/** The real engine, behind as much of the HTTP interface as the sink uses. */
export async function startClickHouse() {
  const folder = tempFolder('clickhouse')
  const session = new (requireEngine('chdb').Session)(`${folder}/data`)
  const inserts = []
  const server = await startStandIn(({ url, headers, body }) => {
    if (headers.authorization !== `Basic ${btoa('default:')}`)
      return [403, 'Code: 516. Authentication failed']
    const { query, ...options } = Object.fromEntries(url.searchParams)
    const settings = Object.entries(options).map(([name, value]) => `${name} = '${value}'`)
    writeFileSync(`${folder}/body`, body)
    const [, statement, format] = /^(.*?)(?: FORMAT (\w+))?$/s.exec(query)
    try {
      if (!query.startsWith('INSERT')) return [200, session.query(statement, format)]
      inserts.push(options)
      session.query(
        `${statement} FROM INFILE '${folder}/body' SETTINGS ${settings} FORMAT ${format}`,
      )
      return [200]
    } catch (error) {
      const code = Number(/Code: (\d+)/.exec(error.message)?.[1])
      return [badRequestCodes.includes(code) ? 400 : 500, error.message]
    }
  })
  return { ...server, inserts, stop: () => server.stop().then(() => session.cleanup()) }
}
