// A position is an offset as text. Those that clients send back by themselves, which are a Durable
// Streams offset and the id of an event, also say which topic they belong to.

export interface Position {
  readonly offset: number
  /** The `topicTagOf` its topic, if it names one. */
  readonly tag?: string
}

/** Added to the first half of a Durable Streams offset, so that it sorts after the untagged form. */
const taggedBase = 1e15

/** Thirteen digits that tell apart the topics that have had one name. An id ends in random bytes. */
export function topicTagOf(topicId: string): string {
  return String(Number.parseInt(topicId.slice(-10), 16)).padStart(13, '0')
}

/**
 * Record offset 7 gives `1000000000000007_<tag>000`. Some clients add 1 to the second half, so its
 * last three digits mean nothing. With no tag it is `0000000000000000_0000000000000007`, which a
 * node takes but never gives.
 */
export function formatDsOffset(offset: number, tag: string | undefined): string {
  if (tag !== undefined) return `${taggedBase + offset}_${tag}000`
  return `0000000000000000_${String(offset).padStart(16, '0')}`
}

/** The reverse of `formatDsOffset`. Anything else, `-1` and `now` too, gives `undefined`. */
export function parseDsOffset(text: string): Position | undefined {
  const [, first, tag] = /^([1-8]\d{15})_(\d{13})\d{3}$/.exec(text) ?? []
  if (first) return { offset: Number(first) - taggedBase, tag }
  return positionOf(/^0{16}_(\d{16})$/.exec(text))
}

/** The id of a Pico event. */
export function formatEventId(offset: number, tag: string): string {
  return `${offset}:${tag}`
}

/** Takes a number, the id of an event, or a Durable Streams offset. */
export function parsePosition(text: string): Position | undefined {
  return positionOf(/^(\d+)(?::(\d{13}))?$/.exec(text)) ?? parseDsOffset(text)
}

function positionOf(match: RegExpExecArray | null): Position | undefined {
  const offset = Number(match?.[1])
  return Number.isSafeInteger(offset) ? { offset, tag: match?.[2] } : undefined
}
