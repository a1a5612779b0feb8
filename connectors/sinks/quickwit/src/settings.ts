import { messageOf, setting, z } from '@picomq/connector-sdk'
import { parse } from 'yaml'

const indexConfig = z.looseObject({ index_id: setting.template() })

export const settings = z.object({
  url: setting.url().describe('The REST API, without `/api/v1`'),
  index: setting
    .text()
    .transform((text, context) => {
      try {
        const parsed = indexConfig.safeParse(parse(text))
        if (parsed.success) return parsed.data
        context.addIssue({
          code: 'custom',
          message: `index_id: ${parsed.error.issues[0]?.message}`,
        })
      } catch (error) {
        context.addIssue({ code: 'custom', message: `is not YAML: ${messageOf(error)}` })
      }
      return z.NEVER
    })
    .describe(
      "The index's config in YAML. Its `index_id` is a template, in quotes if it starts with `{`",
    ),
  include_metadata: setting.includeMetadata,
  allow_unreported_drops: setting
    .flag(false)
    .describe('Do not ask which documents Quickwit drops, so none is dead-lettered'),
  timeout: setting.duration('30s').describe('For each request'),
})

export type Settings = z.output<typeof settings>
