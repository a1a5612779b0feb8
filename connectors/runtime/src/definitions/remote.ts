import { HttpClient, retry } from '@picomq/connector-sdk'
import { connectorTypes } from '../config/definition-schema.js'
import { naming, type Table } from '../config/files.js'
import { tableOf } from '../config/json-table.js'
import { type Entry, entryOf } from './entry.js'

const policy = { attempts: 5, delayMs: 200, delayMsMax: 5000 }

/** A service that holds the definitions, and knows which are active. */
export class DefinitionService {
  readonly client: HttpClient

  constructor(url: string, headers: Record<string, string> | undefined) {
    this.client = new HttpClient({ url, headers, timeoutMs: 30_000 })
  }

  async entries(): Promise<Entry[]> {
    const request = { method: 'GET', path: '/configs/active' }
    const response = await retry(policy, undefined, () => this.client.request(request))
    const answer = tableOf(response.json()) as Record<string, Record<string, Table> | undefined>
    return Promise.all(
      connectorTypes.flatMap((type) =>
        Object.entries(answer[`${type}s`] ?? {}).map(([key, table]) => {
          const origin = `${response.request} ${type}s.${key}`
          return naming(origin, () => entryOf({ ...table, type, key }, origin))
        }),
      ),
    )
  }
}
