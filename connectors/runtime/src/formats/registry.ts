// A registry serializer writes a zero byte, the schema's id in four bytes, for Protobuf the place
// of the message in its file, and then the value.
import type { Connection } from '@picomq/client'
import { type Json, payloadJson, RejectedError, type Schema } from '@picomq/connector-sdk'
import { isKind } from '../topics/client.js'

interface Registered {
  readonly schema: string
  readonly schemaType?: string
  readonly references?: readonly { name: string; subject: string; version: number }[]
}

interface Decoder {
  readonly format: Schema | undefined
  decode(bytes: Uint8Array): Json
}

const prefixBytes = 5
const formats: Record<string, Schema> = { AVRO: 'avro', PROTOBUF: 'proto', JSON: 'json' }
/** Bare Avro can start with a zero too, so that each record may seem to name another id. */
const unknownIdsMax = 1000

function succeeds(task: () => unknown): boolean {
  try {
    task()
    return true
  } catch (error) {
    if (error instanceof RejectedError) return false
    throw error
  }
}

/** Decodes records with the schemas that their prefixes name in the cluster's registry. */
export class Registry {
  readonly #pico: Connection
  readonly #signal: AbortSignal
  readonly #decoders = new Map<number, Decoder>()
  readonly #unknownIds = new Set<number>()

  constructor(pico: Connection, signal: AbortSignal) {
    this.#pico = pico
    this.#signal = signal
  }

  static mayHavePrefix(body: Uint8Array | null, format: Schema): body is Uint8Array {
    return body?.[0] === 0 && body.length >= prefixBytes && Object.values(formats).includes(format)
  }

  /** Gives `undefined` for a body that is a bare value after all, which `readBare` reads. */
  async decode(
    body: Uint8Array,
    format: Schema,
    readBare: () => unknown,
  ): Promise<Json | undefined> {
    const id = new DataView(body.buffer, body.byteOffset).getUint32(1)
    const doubted = this.#unknownIds.has(id) || this.#unknownIds.size >= unknownIdsMax
    if (doubted && !this.#decoders.has(id) && succeeds(readBare)) return undefined
    try {
      const decoder = this.#decoders.get(id) ?? (await this.#load(id))
      if (decoder.format === format) return decoder.decode(body.subarray(prefixBytes))
      throw new RejectedError(`it names the schema ${id} of the registry, which is not ${format}`)
    } catch (error) {
      // A token that may not read the registry can still read bare values.
      const excused = error instanceof RejectedError || isKind(error, 'permission_denied')
      if (!excused || !succeeds(readBare)) throw error
      if (this.#unknownIds.size < unknownIdsMax) this.#unknownIds.add(id)
      return undefined
    }
  }

  async #load(id: number): Promise<Decoder> {
    const found = await this.#get(`/schemas/ids/${id}`).catch((error) => {
      if (!isKind(error, 'not_found', 'bad_request')) throw error
      throw new RejectedError(
        `it starts like a record of the schema ${id}, which the registry lacks`,
      )
    })
    const imported = new Map<string, string>()
    await this.#collect(found, imported)
    const format = formats[found.schemaType ?? 'AVRO']
    let decode: Decoder['decode'] = (bytes) => payloadJson(bytes, 'raw')
    if (format === 'avro') {
      const { avroConverter } = await import('./avro.js')
      decode = avroConverter(found.schema, { strict: true }, [...imported.values()]).decode
    } else if (format === 'proto') {
      decode = (await import('./proto-registered.js')).registeredDecoder(found.schema, imported)
    }
    this.#decoders.set(id, { format, decode })
    return { format, decode }
  }

  /** Adds the schemas that this one refers to, each after those that it refers to itself. */
  async #collect({ references = [] }: Registered, imported: Map<string, string>): Promise<void> {
    for (const { name, subject, version } of references) {
      if (imported.has(name)) continue
      const path = `/subjects/${encodeURIComponent(subject)}/versions/${version}`
      const other = await this.#get(path, { deleted: 'true' })
      await this.#collect(other, imported)
      imported.set(name, other.schema)
    }
  }

  #get(path: string, query?: Record<string, string>): Promise<Registered> {
    return this.#pico.request('GET', `/_registry${path}`, { query, signal: this.#signal })
  }
}
