import {
  type DocumentMirror,
  type HttpClient,
  type HttpRequest,
  numbered,
  RejectedError,
  type Rejection,
  stringifyJson,
  withOwnFields,
  writeEncoded,
} from '@picomq/connector-sdk'
import { checkExact } from './numbers.js'
import { requestLengthMax, type Settings } from './settings.js'

/** `run` sends a request, and waits for its task. */
export function mirrorOf(
  {
    client,
    settings,
    run,
  }: { client: HttpClient; settings: Settings; run(request: HttpRequest): Promise<void> },
  uid: string,
): DocumentMirror {
  const documents = `/indexes/${uid}/documents`
  const post = (path: string, body: object): Promise<void> =>
    run({ method: 'POST', path, body: JSON.stringify(body) })
  return {
    async truncate(partition) {
      if (partition === undefined) return run({ method: 'DELETE', path: documents })
      const path = `/indexes/${uid}/settings/filterable-attributes`
      const filterable = (await client.request({ method: 'GET', path })).json<unknown[]>()
      if (!filterable.includes('pico_partition')) {
        await run({ method: 'PUT', path, body: JSON.stringify([...filterable, 'pico_partition']) })
      }
      await post(`${documents}/delete`, { filter: `pico_partition = ${partition}` })
    },
    delete: (ids) => post(`${documents}/delete-batch`, ids),
    async upsert(rows) {
      const items = numbered(rows)
      for (const { offset, value } of settings.allow_rounding ? [] : items) {
        try {
          checkExact(value.fields)
        } catch (error) {
          if (error instanceof RejectedError) return [{ offset, reason: error.message }]
          throw error
        }
      }
      const rejected: Rejection[] = []
      for (const method of ['POST', 'PUT']) {
        const texts = items
          .filter(({ value }) => value.partial === (method === 'PUT'))
          .map(({ offset, value }) => ({
            offset,
            value: stringifyJson(withOwnFields(value.fields, { pico_id: value.id })),
          }))
        const refused = await writeEncoded(texts, {
          count: settings.batch_size,
          bytes: requestLengthMax,
          sizeOf: (text) => text.length,
          send: (chunk) =>
            run({
              method,
              path: `${documents}?primaryKey=pico_id`,
              body: `[${chunk.map(({ value }) => value)}]`,
            }),
        })
        rejected.push(...refused)
      }
      return rejected
    },
  }
}
