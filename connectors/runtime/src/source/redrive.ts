import { type Payload, payloadJson, RejectedError, type Schema, utf8 } from '@picomq/connector-sdk'
import type { Run } from '../running/run.js'
import type { ConnectorState } from '../state/connector-state.js'
import type { Resend } from '../topics/dead-letters.js'
import { type Arrival, Intake } from './intake.js'

/** A letter that does not name its schema counts as JSON if it is that. */
function contentOf(body: Uint8Array | null, schema = 'json'): { payload: Payload; schema: Schema } {
  try {
    if (schema === 'json') return { payload: payloadJson(body, 'raw'), schema }
  } catch (error) {
    if (!(error instanceof RejectedError)) throw error
    return { payload: body, schema: 'raw' }
  }
  const text = schema === 'text' && body ? utf8(body) : undefined
  return { payload: text ?? body, schema: schema as Schema }
}

/** Routes a source's dead letters again, each to the blocks that did not take it. */
export function sourceResender(run: Run, state: ConnectorState): Resend {
  const intake = new Intake(run, {
    spreadOf: async ({ id, partitions }) => state.spreads.get(id) ?? partitions,
  })
  return (letters) =>
    intake.store(
      letters.map(({ record: { key, headers, body, tombstone }, notes }): Arrival => {
        const { payload, schema } = contentOf(tombstone ? null : body, notes.pico_schema)
        return {
          record: { key, headers, payload },
          schema,
          redacted: notes.pico_body === 'redacted',
          blocks: notes.pico_blocks?.split(',').map(Number),
        }
      }),
    )
}
