import { PicoError } from '@picomq/common'
import { type Position, parsePosition, topicTagOf } from '@picomq/protocol'
import type { Session, Topic } from '@picomq/server'
import { badValue } from '../exchange/values.js'

/** Where a read was asked to begin. */
export type Start = Position | { readonly offset: 'start' | 'end'; readonly tag?: undefined }

export function positionIn(label: string, text: string, expected = 'a whole number'): Position {
  const position = parsePosition(text)
  if (!position) throw badValue(label, text, expected)
  return position
}

/** Refuses a position of another topic, unless that is a source whose records `topic` shares there. */
export function checkPosition(
  session: Session,
  topic: Topic,
  { offset, tag }: Start,
): Promise<void> | undefined {
  if (tag === undefined || tag === topicTagOf(topic.id)) return undefined
  return session.sourcesOf(topic.name, offset).then((ids) => {
    if (ids.map(topicTagOf).includes(tag)) return
    const fault = `the position belongs to another topic, such as an earlier "${topic.name}"`
    throw new PicoError('conflict', `${fault}; read this one from its start`)
  })
}
