import { Flags } from '@oclif/core'
import { parseSize } from '@picomq/common'
import { parseDuration } from '@picomq/common/duration'
import { wholeFlag } from './flags.js'

function orNone<T>(parse: (text: string) => T): (text: string) => Promise<{ value: T | null }> {
  return async (text) => ({ value: text.toLowerCase() === 'none' ? null : parse(text) })
}

/** A setting that `none` removes. It is boxed because oclif takes `null` for a missing flag. */
const removable = <T>(summary: string, helpValue: string, parse: (text: string) => T) =>
  Flags.custom<{ value: T | null }>({ summary, helpValue, parse: orNone(parse) })()

/** The settings that `create` gives and `alter` changes. */
export const settingFlags = {
  partitions: wholeFlag({ summary: 'How many partitions; the number can only grow', min: 1 }),
  'retention-ms': removable('Keep records this long, such as 7d, or none', 'TIME', (text) =>
    parseDuration(text, 1),
  ),
  'retention-bytes': removable(
    'Keep this much a partition, such as 10GiB, or none',
    'SIZE',
    parseSize,
  ),
  schema: removable('The name of the schema, or none', 'NAME', String),
  'schema-validate': Flags.boolean({ summary: 'Check writes against the schema', allowNo: true }),
}
