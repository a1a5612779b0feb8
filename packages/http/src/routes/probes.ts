import { z } from 'zod'
import type { AppOptions, ServedNode } from '../options.js'
import { whole } from './input.js'
import { jsonContent } from './openapi.js'
import { type Operation, operation } from './operation.js'
import { json } from './router.js'

const readiness = z.object({
  ready: z.boolean(),
  serving: z.boolean(),
  registered: z.boolean(),
  fenced: z.boolean(),
  appliedIndex: whole.describe('How far it has followed the metadata log.'),
  nodeId: whole,
  reason: z.string().optional().describe('Why it is not ready. Given only with auth off.'),
})

/** They need no token, and answer while the node starts. */
export function probes(options: AppOptions, node: () => ServedNode | undefined): Operation[] {
  const content = jsonContent(readiness)
  return [
    operation({
      route: 'GET /health',
      id: 'checkHealth',
      summary: 'Check that the process runs',
      answer: z.object({ status: z.literal('ok') }),
      openApi: { security: [] },
      serve: async () => ({ status: 'ok' as const }),
    }),
    operation({
      route: 'GET /ready',
      id: 'checkReadiness',
      summary: 'Check that the node can take writes',
      openApi: {
        security: [],
        responses: {
          200: { description: 'It can.', content },
          503: { description: 'It is starting, stopping or fenced, or its WAL fails.', content },
        },
      },
      async serve({ context }) {
        const health = node()?.health()
        const reason = health ? health.fault : 'the node is starting'
        return json(context, reason === undefined ? 200 : 503, {
          ready: reason === undefined,
          serving: health?.serving ?? false,
          registered: health !== undefined,
          fenced: health?.fenced ?? false,
          appliedIndex: health?.appliedIndex ?? 0,
          nodeId: options.nodeId,
          // Anyone may ask, and a fault can name the bucket.
          reason: options.authRequired ? undefined : reason,
        } satisfies z.infer<typeof readiness>)
      },
    }),
  ]
}
