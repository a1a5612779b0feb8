import { Args, Flags } from '@oclif/core'
import { parseSize, parseWhole, type WholeRange } from '@picomq/common'
import { parseDuration } from '@picomq/common/duration'
import { nameFault, parsePosition, withSlash } from '@picomq/protocol'
import { UsageError } from './failure.js'

export function parseTopic(text: string): string {
  const name = withSlash(text)
  const fault = nameFault(name)
  if (fault) throw new UsageError(`${JSON.stringify(text)} cannot name a topic: ${fault}`)
  return name
}

export const secondsFlag = Flags.custom<number>({
  helpValue: 'SECONDS',
  parse: async (text) => parseDuration(text, 1000),
})

export const wholeFlag = Flags.custom<number, WholeRange & Record<string, unknown>>({
  helpValue: 'N',
  parse: async (text, _context, range) => parseWhole(text, range),
})

export const sizeFlag = Flags.custom<number>({
  helpValue: 'SIZE',
  parse: async (text) => parseSize(text),
})

/** A record's number, in the form of either protocol. */
export function parseOffset(text: string): number {
  return parsePosition(text)?.offset ?? parseWhole(text)
}

export const topicArg = Args.string({
  description: 'The topic; "orders" means "/orders"',
  required: true,
  // oclif would otherwise take a missing argument from a pipe.
  ignoreStdin: true,
  parse: async (text) => parseTopic(text),
})

export const partitionFlag = wholeFlag({ summary: 'The partition, if the topic has several' })

export const jsonFlag = Flags.boolean({ summary: 'Print JSON' })

export const onlyPartitionFlag = wholeFlag({ summary: 'Only this partition' })
