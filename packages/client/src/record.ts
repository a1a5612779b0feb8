import type { RecordInput } from '@picomq/protocol'
import { asClientError } from './errors.js'
import type { StreamRecord } from './results.js'

const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true })
const empty = new Uint8Array()

type Place = Pick<StreamRecord, 'partition' | 'position' | 'next'>

export class ReadRecord implements StreamRecord {
  readonly partition: number
  readonly position: string
  readonly next: string
  readonly body: Uint8Array
  readonly tombstone: boolean
  readonly key: Uint8Array | null
  readonly headers: StreamRecord['headers']
  readonly timestampMs: number | undefined

  constructor({ partition, position, next }: Place, stored: RecordInput) {
    this.partition = partition
    this.position = position
    this.next = next
    this.body = stored.body ?? empty
    this.tombstone = stored.body === null
    this.key = stored.key
    this.headers = stored.headers
    this.timestampMs = stored.timestampMs
  }

  /** What a JSON stream gives. */
  get value(): unknown {
    return this.json()
  }

  text(): string {
    try {
      return decoder.decode(this.body)
    } catch (error) {
      throw asClientError(error, 'bad_request', `record ${this.position} is not UTF-8 text: `)
    }
  }

  json<Value>(): Value {
    try {
      return this.tombstone ? (null as Value) : JSON.parse(this.text())
    } catch (error) {
      throw asClientError(error, 'bad_request', `record ${this.position} is not JSON: `)
    }
  }
}
